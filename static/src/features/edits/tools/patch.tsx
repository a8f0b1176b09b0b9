import { signal, useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { BlockRange, HeadRange, Options } from "../../../widgets/pickers.tsx";
import type { Live } from "../../../selection/inspector.ts";
import { PatchSource } from "../../../widgets/baseline.tsx";
import { sourceModel } from "../../../selection/baseline.ts";
import { spans } from "../../../selection/origins.ts";
import { type Pairing, pairing } from "../../../selection/edits/alignment.ts";
import { keptInPlace, patched, type Target } from "../../../selection/edits/edit.ts";
import { ToolForm, WhichAttention, WhichTokens } from "../../../widgets/fields.tsx";
import {
  idsOf,
  promptTokens,
  SecondPrompt,
  secondTokens,
} from "../../../widgets/second_prompt.tsx";
import { inForce, source, toggle } from "../../../selection/edits/state.ts";
import { named } from "../../../selection/edits/words.ts";

const kind = signal<Target["kind"]>("stream");
const all = signal(false);

const KINDS: [Target["kind"], string][] = [
  ["stream", "Stream"],
  ["head", "Head"],
  ["attention", "Attention"],
  ["mlp", "MLP"],
];

const UNEQUAL = "To patch every token, the two prompts need the same length.";
const UNMATCHED = "The second prompt has no token under this one. Follow another.";

const pairingOf = (own: number[], other: number[], token?: number): Pairing | null =>
  token !== undefined ? pairing(own, other, token) : own.length === other.length ? {} : null;

export function Patch({ shown }: { shown: Live }) {
  const { stack, tower, position, run } = shown;
  const target = { ...shown, kind: kind.value };
  const token = all.value ? undefined : position;
  const model = sourceModel.value;
  const other = !model && Array.isArray(secondTokens.value) ? secondTokens.value : null;
  const whole = promptTokens(run);
  // A second prompt lacks the tokens that the model wrote, unless it has been given as many.
  const own = stack || model || other?.length === whole.length
    ? whole
    : whole.slice(0, spans.value[2]);
  // Both decoders have the same target, whatever their sources.
  const inStep = tower.has_source;
  const pair = other && !inStep ? pairingOf(idsOf(own), idsOf(other), token) : { token };
  const why = !pair && (all.value ? UNEQUAL : UNMATCHED);
  const made = patched(
    { ...target, token, ...pair },
    model ? { model } : { source: source.value, at: pair?.at },
  );
  const edits = keptInPlace(made, own.length, whole.length);
  // A press can come before the second prompt's tokens, which decide the index.
  const pressed = useSignal(false);
  const due = pressed.value && (!!model || secondTokens.value !== null || !source.value);
  useLayoutEffect(() => {
    if (!due) return;
    pressed.value = false;
    if ((model || source.value) && (!why || inForce(edits))) toggle(edits);
  }, [due]);
  return (
    <ToolForm
      title={`Patch from ${model ? "the baseline" : "a second prompt"}`}
      lesson={`Run ${model ? "the other model" : "a second prompt"}${
        stack && !model ? " with the same target" : ""
      }, and put one part's values from there into this run. If the guess follows, that part carries what differs.`}
      submit={() => (pressed.value = true)}
    >
      <PatchSource>
        <SecondPrompt {...{ shown, own }} followed={inStep ? undefined : token} />
      </PatchSource>
      <Options
        label="What to patch"
        options={KINDS}
        value={kind.value}
        onPick={(own: Target["kind"]) => (kind.value = own)}
      />
      <WhichTokens all={all.value} set={(every) => (all.value = every)} />
      <BlockRange shown={shown} />
      {(kind.value === "head" || kind.value === "attention") && <WhichAttention shown={shown} />}
      {kind.value === "head" && <HeadRange shown={shown} />}
      {why && <p class="footnote likeness" role="status">{why}</p>}
      <button type="submit" class="button primary" disabled={!!why && !inForce(edits)}>
        {inForce(edits) ? "Undo this patch" : `Patch ${named({ ...target, token }, run)}`}
      </button>
    </ToolForm>
  );
}
