import { SweepProgress } from "../../widgets/sweep_progress.tsx";
import { Check } from "../../widgets/controls/check.tsx";
import { IconButton } from "../../widgets/controls/icon.tsx";
import { Message } from "../../widgets/controls/message.tsx";
import { asOnePress } from "../../basics/one_press.ts";
import { TokenText } from "../../widgets/controls/token_text.tsx";
import { Form, TextField, TokenField } from "../../widgets/fields.tsx";
import { SecondPrompt } from "../../widgets/second_prompt.tsx";
import { edits, source } from "../../selection/edits/state.ts";
import { Options } from "../../widgets/pickers.tsx";
import { Section } from "../../widgets/section.tsx";
import type { Live } from "../../selection/inspector.ts";
import { promptText } from "../../selection/run.ts";
import { formatCount } from "../../basics/numbers.ts";
import { lineText } from "../../basics/visible.ts";
import { pairFor } from "../../selection/sweeps/examples.ts";
import type { Pair } from "../../selection/sweeps/pairs.ts";
import * as sweep from "../../selection/sweeps/state.ts";

/** The server's limit. */
const MOST_PAIRS = 64;

const ABOUT = {
  patch_heads: ["Patch heads", "Take each head in turn from the second prompt."],
  ablate_heads: ["Ablate heads", "Switch off each head in turn."],
  patch_stream: [
    "Patch stream",
    "Take the stream from the second prompt, at each block and token in turn.",
  ],
};

function setPairs(pairs: Pair[]): void {
  asOnePress();
  sweep.morePairs.value = pairs;
}

/** Cancel is not the form's submission, or Enter in a field would stop the sweep. */
function cancel(event: Event): void {
  event.preventDefault();
  asOnePress();
  sweep.cancel();
}

function Words({ pair, set }: { pair: Pair; set(some: Partial<Pair>): void }) {
  const unsaid = sweep.word.value || sweep.likeliest.value!.text;
  return (
    <>
      <div class="field-pair">
        <TokenField
          label="Word"
          placeholder={lineText(unsaid)}
          value={pair.word}
          set={(word) => set({ word })}
        />
        <TokenField
          label="Rival"
          placeholder="none"
          value={pair.rival}
          set={(rival) => set({ rival })}
        />
      </div>
      <p class="footnote likeness" title="A leading space is part of the token">
        Measures the {pair.rival ? "logit" : "log-probability"} of{" "}
        <TokenText text={pair.word || unsaid} />
        {pair.rival && (
          <>
            {" less "}
            <TokenText text={pair.rival} />
          </>
        )}
      </p>
    </>
  );
}

function MorePair({ pair, at }: { pair: Pair; at: number }) {
  const { morePairs } = sweep;
  const set = (some: Partial<Pair>) =>
    morePairs.value = morePairs.value.with(at, { ...pair, ...some });
  return (
    <div class="more-pair" role="group" aria-label={`Pair ${at + 1}`}>
      <header>
        <b>Pair {at + 1}</b>
        <IconButton
          icon="close"
          label={`Remove pair ${at + 1}`}
          onClick={() => setPairs(morePairs.value.toSpliced(at, 1))}
        />
      </header>
      <TextField label="Prompt" required value={pair.prompt} set={(prompt) => set({ prompt })} />
      {sweep.kind.value !== "ablate_heads" && (
        <TextField
          label="Second prompt"
          required
          value={pair.source}
          set={(source) => set({ source })}
        />
      )}
      <Words pair={pair} set={set} />
    </div>
  );
}

/** How far the sweep under way has come. */
export function Setup({ shown }: { shown: Live }) {
  const { kind, word, rival, morePairs, withEdits, failure } = sweep;
  const [wanted, example] = [sweep.wanted.value, pairFor(shown.model)];
  const first = {
    prompt: promptText.value,
    source: source.value,
    word: word.value,
    rival: rival.value,
  };
  const running = sweep.progress.value !== null;
  const pairs = morePairs.value.length + 1;
  const [rows, columns] = wanted ? sweep.sizeOf(shown, wanted) : [0, 0];
  const tried = pairs * rows * columns;
  return (
    <Section
      name="edit-tool sweep-setup"
      title="Try every one"
      note={pairs > 1 && "the prompt is pair 0"}
      lesson={ABOUT[kind.value][1]}
    >
      <Form submit={() => sweep.underWay.value || sweep.start()}>
        <Options
          label="Sweep"
          options={sweep.KINDS.map((each) => [each, ABOUT[each][0]])}
          value={kind.value}
          onPick={(own: typeof kind.value) => (kind.value = own)}
        />
        {kind.value !== "ablate_heads" && <SecondPrompt shown={shown} />}
        {!source.value && !word.value && example && (
          <p class="footnote likeness">
            <button type="button" onClick={() => sweep.setUp(example)}>
              Open an example pair
            </button>
          </p>
        )}
        <Words
          pair={first}
          set={(some) => {
            word.value = some.word ?? word.value;
            rival.value = some.rival ?? rival.value;
          }}
        />
        {morePairs.value.map((pair, at) => <MorePair key={at} pair={pair} at={at} />)}
        {edits.value.length > 0 && (
          <Check
            label="Sweep the edited run"
            on={withEdits.value}
            set={(on) => (withEdits.value = on)}
          />
        )}
        <div class="edit-row">
          {running && <SweepProgress shown={shown} />}
          {/* One button, so that it keeps the focus. */}
          <button
            type="submit"
            class={running ? "button" : "button primary"}
            onClick={running ? cancel : undefined}
          >
            {running ? "Cancel" : (
              <>
                Run the sweep <small>{formatCount(tried)} edits</small>
              </>
            )}
          </button>
          {!running && pairs < MOST_PAIRS && (
            <button
              type="button"
              class="button"
              onClick={() => setPairs([...morePairs.value, first])}
            >
              Add a pair
            </button>
          )}
        </div>
        {failure.value && (
          <p class="refusal" role="alert">
            <Message text={failure.value} />
          </p>
        )}
      </Form>
    </Section>
  );
}
