/** What is on screen: the selection, resolved against a model and a finished run. */

import { computed } from "@preact/signals";
import { fetchTensor, type Tensor } from "../api/client.ts";
import {
  blockCount,
  blockName,
  findPart,
  hasEncoder,
  type Mask,
  type Stack,
  tokensOn,
} from "../model/parts.ts";
import type { ModelDescription, PartDescription, Recipe, RunSummary, Token } from "../api/types.ts";
import { indexOfLargest, row } from "../basics/arrays.ts";
import { busiestHead, defaultBlock, otherWords, within } from "./choose.ts";
import { resource } from "./resource.ts";
import { outcome, recipe, type Refusal } from "./run.ts";
import * as selection from "./selection.ts";

export type Sublayer = "attn" | "cross_attn";

export interface Shown {
  /** Its download state is as first seen: the catalogue has the live one. */
  model: ModelDescription;
  recipe: Recipe;
  /** Set when `recipe` is the selected one less its edits. */
  refusal?: Refusal;
  /** `null` for a blueprint. */
  run: RunSummary | null;
  stack: Stack;
  /** How many that stack has. */
  blocks: number;
  block: number;
  /** The block's, such as `decoder.blocks.4`. */
  name: string;
  /** The sequence that `position` counts in. Empty for a blueprint. */
  tokens: Token[];
  position: number;
  /** The attention that the rest is about. */
  sublayer: Sublayer;
  pattern: PartDescription;
  /** The tokens that it looks at. */
  keys: Token[];
  mask: Mask;
  head: number;
  /** Where the followed token looks in this block: heads × keys. `null` for a blueprint. */
  attention: Tensor | null;
  /** While a decoder's token is followed: one head's cross-attention, whichever part is selected. */
  toSource: { head: number; weights: Float32Array } | null;
}

const wantedStack = computed((): Stack =>
  outcome.value && hasEncoder(outcome.value.model) ? selection.tower.value : null
);

/** The selected part, or what stands for it where there is no cross-attention. */
function partIn(stack: Stack): string {
  const name = selection.part.value ?? "cross_attn.pattern";
  if (stack === "decoder") return name;
  return name.replace(/^cross_/, "").replace(/^ln_cross/, "ln1").replace(/_cross$/, "_mid");
}

/** A decoder shows its cross-attention, unless a part of its self-attention is selected. */
const wantedSublayer = computed((): Sublayer =>
  wantedStack.value === "decoder" && !/^(attn|ln1|pos_bias|resid_mid)/.test(partIn("decoder"))
    ? "cross_attn"
    : "attn"
);

/** Where the selection stands in the latest run. The screen follows as soon as it has the numbers. */
export const wanted = computed(() => {
  if (!outcome.value) return null;
  const { model, run, alignment } = outcome.value;
  const [stack, sublayer] = [wantedStack.value, wantedSublayer.value];
  const blocks = blockCount(model, stack);
  const opening = stack === "decoder" && alignment ? alignment.block : defaultBlock(blocks);
  const block = within(selection.block.value ?? opening, blocks);
  const tokens = (stack === "encoder" ? run?.source : run?.tokens) ?? [];
  // Heads park on what a tokenizer puts after a source, so that is no place to start from.
  const stop = stack === "encoder" && run?.typed?.[1] || tokens.length;
  const position = within(selection.position.value ?? stop - 1, tokens.length);
  const place = { stack, blocks, block, name: blockName(stack, block), tokens, position, sublayer };
  return { ...outcome.value, ...place, chosenHead: selection.head.value };
});

const answered = resource(async (abort) => {
  const asked = wanted.value;
  if (!asked) return null;
  const { chosenHead, alignment, ...place } = asked;
  const { model, run, stack, block, name, position, sublayer } = place;
  const pattern = findPart(model, stack, block, `${sublayer}.pattern`)!;
  const keys = run ? tokensOn(run, pattern, pattern.axes[2]) : [];
  const looks = (own: Sublayer) =>
    run && fetchTensor(run, `${name}.${own}.pattern`, { index: `:,${position},:` }, abort);
  const [attention, across] = await Promise.all([
    looks(sublayer),
    stack === "decoder" ? looks("cross_attn") : null,
  ]);
  const crossHead = within(chosenHead ?? alignment?.heads[block] ?? 0, model.spec.heads);
  const counts = pattern.mask || !run ? undefined : otherWords(keys, run.typed, position);
  const busiest = attention ? busiestHead(attention, position, counts) : 0;
  const head = sublayer === "attn" ? within(chosenHead ?? busiest, model.spec.heads) : crossHead;
  const toSource = across && { head: crossHead, weights: row(across, crossHead) };
  return {
    asked,
    shown: { ...place, pattern, keys, mask: pattern.mask, head, attention, toSource },
  };
});

export const shown = computed((): Shown | null => answered.value?.shown ?? null);

/** The screen still shows an earlier block, token or head than the selected one. */
export const lagging = computed(() => (answered.value?.asked ?? null) !== wanted.value);

/** The screen still shows an earlier model or prompt than the selected one, or lacks its luggage. */
export const stale = computed(() =>
  shown.value !== null && ((shown.value.refusal ?? shown.value).recipe !== recipe.value ||
    shown.value.run !== null && selection.luggage.value !== null)
);

// For loads that need only some of it, and should not restart when the rest changes.
export const shownRun = computed(() => shown.value?.run ?? null);
export const shownStack = computed(() => shown.value?.stack ?? null);
export const shownSublayer = computed(() => shown.value?.sublayer ?? "attn");
/** The selected part's short name. Until the user picks one, it is the attention pattern. */
export const shownPart = computed(() => partIn(shownStack.value));
export const shownPosition = computed(() => shown.value?.position ?? 0);

/** The followed token among those that have logits. While the encoder is shown, their last. */
export const predictingPosition = computed(() =>
  shownStack.value === "encoder" ? (shownRun.value?.tokens.length ?? 1) - 1 : shownPosition.value
);

/** The followed token of the source. While the decoder is shown, the one that it looks at most. */
export const sourcePosition = computed(() => {
  const weights = shown.value?.toSource?.weights;
  return weights ? indexOfLargest(weights) : shownPosition.value;
});

/** The followed token's weight on each of `keys`, in the selected head. Needs a run. */
export function headWeights({ attention, head }: Shown): Float32Array {
  return row(attention!, head);
}

/** Such as `decoder.blocks.4.cross_attn`. */
export const attentionOf = ({ name, sublayer }: Shown) => `${name}.${sublayer}`;
export const patternOf = (shown: Shown) => `${attentionOf(shown)}.pattern`;
