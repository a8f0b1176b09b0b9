/** How the next token is drawn, and what the model is given besides the typed text. */

import type { Signal } from "@preact/signals";
import { Check } from "../widgets/controls/check.tsx";
import { Slider } from "../widgets/controls/slider.tsx";
import { wrapPrompt } from "../selection/actions.ts";
import { spans } from "../selection/origins.ts";
import { chatting, targetText } from "../selection/run.ts";
import * as selection from "../selection/selection.ts";
import { shownRun } from "../selection/shown.ts";
import { greedy } from "../selection/writing.ts";

function Share(props: { label: string; value: Signal<number>; min?: number; max: number }) {
  return (
    <div class="setting">
      <Slider {...props} />
      <output>{props.value.value.toFixed(2)}</output>
    </div>
  );
}

function Count(
  { label, value, min, set }: {
    label: string;
    value: number | null;
    min: number;
    set(value: number | null): void;
  },
) {
  return (
    <label class="setting">
      {label}
      <input
        type="number"
        min={min}
        max={1e9}
        placeholder={min ? "all" : "0"}
        value={value ?? ""}
        onInput={({ currentTarget: input }) =>
          input.validity.valid && set(input.value ? input.valueAsNumber : null)}
      />
    </label>
  );
}

export function Settings() {
  const { temperature, topK, topP, seed, bos, positions } = selection;
  const run = shownRun.value;
  return (
    <>
      <h2>Drawing the next token</h2>
      {(targetText.value !== null || greedy.value) && (
        <Check
          label="Always the likeliest"
          hint="As a translation is usually written"
          on={greedy.value}
          set={(on) => (selection.greedy.value = on)}
        />
      )}
      <Share label="Temperature" value={temperature} max={selection.MAX_TEMPERATURE} />
      <Share label="Top-p" value={topP} min={0.01} max={1} />
      <Count label="Top-k" value={topK.value} min={1} set={(count) => (topK.value = count)} />
      <Count label="Seed" value={seed.value || null} min={0} set={(to) => (seed.value = to ?? 0)} />
      <p>The same seed writes the same text. Temperature 0 always takes the likeliest token.</p>
      <h2>What the model is given</h2>
      {run?.has_chat && (
        <Check
          label="Chat template"
          hint="Wraps the prompt as a user's message"
          on={chatting.value}
          set={(on) => wrapPrompt("chat", on)}
        />
      )}
      {run?.has_bos && !chatting.value && (
        <Check
          label="BOS token"
          hint="Marks the beginning of the text"
          on={bos.value ?? (run.typed ?? spans.value)[0] > 0}
          set={(on) => wrapPrompt("bos", on)}
        />
      )}
      <Check
        label="Positions"
        hint="Tell each token where it stands"
        on={positions.value}
        set={(on) => (positions.value = on)}
      />
    </>
  );
}
