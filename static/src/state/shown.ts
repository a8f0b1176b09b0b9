/** What is on screen: the selection, resolved against a model and a finished run. */

import { computed } from "@preact/signals";
import { fetchTensor, type Tensor } from "../api/client.ts";
import type { ModelDescription, Recipe, RunSummary } from "../api/types.ts";
import { busiestHead, defaultBlock, within } from "./choose.ts";
import { resource } from "./resource.ts";
import { outcome, recipe, type Refusal } from "./run.ts";
import * as selection from "./selection.ts";

export interface Shown {
  /** Its download state is as first seen: the catalogue has the live one. */
  model: ModelDescription;
  recipe: Recipe;
  /** Set when `recipe` is the selected one less its edits. */
  refusal?: Refusal;
  /** `null` for a blueprint. */
  run: RunSummary | null;
  block: number;
  position: number;
  head: number;
  /** Where the followed token looks in this block: heads × keys. `null` for a blueprint. */
  attention: Tensor | null;
}

const wanted = computed(() => {
  if (!outcome.value) return null;
  const { model: { spec: { blocks } }, run } = outcome.value;
  const block = within(selection.block.value ?? defaultBlock(blocks), blocks);
  const position = within(selection.position.value ?? Infinity, run?.tokens.length ?? 1);
  return { ...outcome.value, block, position, chosenHead: selection.head.value };
});

const answered = resource(async (abort) => {
  const asked = wanted.value;
  if (!asked) return null;
  const { model, run, recipe, refusal, block, position, chosenHead } = asked;
  const { heads } = model.spec;
  const attention = run &&
    await fetchTensor(run, `blocks.${block}.attn.pattern`, { index: `:,${position},:` }, abort);
  const head = within(chosenHead ?? (attention ? busiestHead(attention, position) : 0), heads);
  return { asked, shown: { model, recipe, refusal, run, block, position, head, attention } };
});

export const shown = computed((): Shown | null => answered.value?.shown ?? null);

/** The screen still shows an earlier block, token or head than the selected one. */
export const lagging = computed(() => (answered.value?.asked ?? null) !== wanted.value);

/** The screen still shows an earlier model or prompt than the selected one. */
export const stale = computed(() =>
  shown.value !== null && (shown.value.refusal ?? shown.value).recipe !== recipe.value
);

// For loads that need only some of it, and should not restart when the rest changes.
export const shownRun = computed(() => shown.value?.run ?? null);
export const shownBlock = computed(() => shown.value?.block ?? 0);
export const shownPosition = computed(() => shown.value?.position ?? 0);

/** The followed token's weight on each token, in the selected head. Needs a run. */
export function headWeights({ attention, head }: Shown): Float32Array {
  const [, keys] = attention!.shape;
  return attention!.values.subarray(head * keys, (head + 1) * keys);
}
