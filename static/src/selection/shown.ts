/** What is on screen: the selection, resolved against a model and a finished run. */

import { computed } from "@preact/signals";
import { fetchPart, type Tensor } from "../api/client.ts";
import {
  blockName,
  findPart,
  hasEncoder,
  type Mask,
  partsAt,
  patternIn,
  type Stack,
  sublayerName,
  sublayerOf,
  tokensOn,
  towerOf,
  withRole,
} from "../model/parts.ts";
import type {
  ModelDescription,
  PartDescription,
  Recipe,
  RunSummary,
  StackDescription,
  Token,
} from "../api/types.ts";
import { indexOfLargest, row } from "../basics/arrays.ts";
import { busiestHead, defaultBlock, otherWords, within } from "./choose.ts";
import { resource } from "./resource.ts";
import { outcome, recipe, type Refusal } from "./run.ts";
import * as selection from "./selection.ts";
import { answerPosition, writes } from "../model/task.ts";

export interface Shown {
  /** Its download state is as first seen: the catalogue has the live one. */
  model: ModelDescription;
  recipe: Recipe;
  /** Set when `recipe` is the selected one less its edits. */
  refusal?: Refusal;
  /** `null` for a blueprint. */
  run: RunSummary | null;
  stack: Stack;
  /** What that stack can do. */
  tower: StackDescription;
  /** How many that stack has. */
  blocks: number;
  block: number;
  /** The block's, such as `decoder.blocks.4`. */
  name: string;
  /** The sequence that `position` counts in. Empty for a blueprint. */
  tokens: Token[];
  position: number;
  /** The attention that the rest is about. */
  sublayer: string;
  pattern: PartDescription;
  /** Whether it looks at another stack's tokens. */
  cross: boolean;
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

/** The selected part's short name, or that of what stands for it in this stack. */
function partIn(model: ModelDescription, stack: Stack): string {
  const [place, name] = [{ model, stack, block: 0 }, selection.part.value];
  if (name === null) {
    return (withRole(place, "router") ?? patternIn(place, true) ?? patternIn(place)!).short;
  }
  const elsewhere = !findPart(model, stack, 0, name) && model.parts.find((p) => p.short === name);
  if (!elsewhere || sublayerOf(model, elsewhere)?.role !== "cross_attention") return name;
  const alike = partsAt(model, stack, 0).find((part) =>
    part.role === elsewhere.role && sublayerOf(model, part)?.role === "attention"
  );
  return alike?.short ?? name;
}

/** A stack shows its cross-attention, unless a part of its self-attention is selected. */
const wantsCross = computed(() => {
  const [model, stack] = [outcome.value?.model, wantedStack.value];
  if (!model || !towerOf(model, stack).has_source) return false;
  const part = findPart(model, stack, 0, partIn(model, stack));
  return !part || (part.role !== "distance_bias" && sublayerOf(model, part)?.role !== "attention");
});

/** Where the selection stands in the latest run. The screen follows as soon as it has the numbers. */
export const wanted = computed(() => {
  if (!outcome.value) return null;
  const { model, run, alignment } = outcome.value;
  const [stack, cross] = [wantedStack.value, wantsCross.value];
  const tower = towerOf(model, stack);
  const { blocks } = tower;
  const opening = tower.has_source && alignment ? alignment.block : defaultBlock(blocks);
  const block = within(selection.block.value ?? opening, blocks);
  const tokens = (tower.is_source ? run?.source : run?.tokens) ?? [];
  // Heads park on what a tokenizer puts after a source, so that is no place to start from.
  const first = tower.is_source
    ? (run?.typed?.[1] || tokens.length) - 1
    : run
    ? answerPosition(run)
    : 0;
  const position = within(selection.position.value ?? first, tokens.length);
  const place = { stack, tower, blocks, block, name: blockName(stack, block), tokens, position };
  const pattern = patternIn({ model, stack, block }, cross)!;
  const attention = { cross, pattern, sublayer: pattern.sublayer!, mask: pattern.mask };
  return { ...outcome.value, ...place, ...attention, chosenHead: selection.head.value };
});

const answered = resource(async (abort) => {
  const asked = wanted.value;
  if (!asked) return null;
  const { chosenHead, alignment, ...place } = asked;
  const { model, run, block, position, pattern, cross } = place;
  const keys = run ? tokensOn(run, pattern, pattern.axes[2]) : [];
  const looks = (own?: PartDescription) =>
    run && own ? fetchPart(run, own, { index: `:,${position},:` }, abort) : null;
  const [attention, across] = await Promise.all([looks(pattern), looks(patternIn(place, true))]);
  const crossHead = within(chosenHead ?? alignment?.heads[block] ?? 0, model.sizes.head);
  const counts = pattern.mask || !run ? undefined : otherWords(keys, run, position);
  const busiest = attention ? busiestHead(attention, position, counts) : 0;
  const head = cross ? crossHead : within(chosenHead ?? busiest, model.sizes.head);
  const toSource = across && { head: crossHead, weights: row(across, crossHead) };
  return { asked, shown: { ...place, keys, head, attention, toSource } };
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
/** The selected part's short name. Until the user picks one, it is a router or the pattern. */
export const shownPart = computed(() =>
  shown.value ? partIn(shown.value.model, shown.value.stack) : ""
);
export const shownPosition = computed(() => shown.value?.position ?? 0);

const draws = computed(() => !shown.value || writes(shown.value.model));

/** The settings that reshape the chances on screen. Only a model that writes has a draw. */
export const sampling = (): selection.Sampling =>
  draws.value ? selection.chosenSampling() : { temperature: 1, top_k: undefined, top_p: 1 };

/** The followed token among those that have logits. While a source is shown, their last. */
export const predictingPosition = computed(() =>
  shown.value?.tower.is_source ? (shownRun.value?.tokens.length ?? 1) - 1 : shownPosition.value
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
export const attentionOf = ({ pattern }: Shown) => sublayerName(pattern);
