/** Where each token on screen came from. */

import { computed } from "@preact/signals";
import { spansOf } from "./run.ts";
import { shown, shownRun } from "./shown.ts";

/** A chat template, a BOS or a start token is `added`. The model's tokens and forced ones are `written`. */
export type Origin = "added" | "typed" | "written";

/** In `run.tokens`: where the typed ones start and stop, and where the written ones start. */
export const spans = computed((): number[] => {
  const run = shownRun.value;
  if (!run) return [0, 0, 0];
  const { length } = run.tokens;
  const typed = run.source.length ? [1, length] : run.typed ?? [0, length];
  return spansOf.get(shown.peek()!.recipe) ?? [...typed, length];
});

export const writtenCount = computed(() =>
  Math.max(0, (shownRun.value?.tokens.length ?? 0) - spans.value[2])
);

export function originOf(position: number): Origin {
  const [start, stop, written] = spans.value;
  if (position >= written) return "written";
  const [from, to] = shownRun.value?.pair_typed ?? [0, 0];
  return position >= start && position < stop || position >= from && position < to
    ? "typed"
    : "added";
}

export function sourceOriginOf(position: number): Origin {
  const [start, stop] = shownRun.value?.typed ?? [0, Infinity];
  return position >= start && position < stop ? "typed" : "added";
}
