/** What tints the chips: a `Tint`, or else the weights of the hovered or followed token. */

import { computed, type ReadonlySignal, signal } from "@preact/signals";
import { fetchPart } from "../api/client.ts";
import type { Token } from "../api/types.ts";
import { patternIn } from "../model/parts.ts";
import { wordEffects } from "../selection/paths/tint.ts";
import { resource } from "../selection/resource.ts";
import * as selection from "../selection/selection.ts";
import { type Shown, shown, shownRun } from "../selection/shown.ts";
import { surprise } from "../selection/surprise.ts";
import type { Tint } from "../selection/tint.ts";

/** The first of these that is for the run on show is drawn. */
const TINTS: ReadonlySignal<Tint | null>[] = [wordEffects, surprise];

export const tint = computed(() =>
  TINTS.find(({ value }) => value && value.run === shownRun.value)?.value ?? null
);

/** The chips that the followed sequence's strip holds. */
export const held = signal<[tokens: Token[], from: number, to: number] | null>(null);

const shownTokens = computed(() => shown.value?.tokens);

/** Where each of those chips looks in one head, fetched ahead so that hovering asks for nothing. */
function rowsOf(across: boolean, headIn: (shown: Shown) => number | undefined) {
  const pattern = computed(() => shown.value && patternIn(shown.value, across));
  const head = computed(() => shown.value ? headIn(shown.value) : undefined);
  const loaded = resource((abort) => {
    const [run, part, own] = [shownRun.value, pattern.value, head.value];
    const [tokens, from, to] = held.value ?? [[], 0, 0];
    if (!run || own === undefined || tokens !== shownTokens.value) return null;
    const masked = !across && shown.peek()!.mask;
    return fetchPart(run, part!, { index: `${own},${from}:${to},:${masked ? to : ""}` }, abort)
      .then(({ shape: [, keys], values }) => ({ run, part, own, from, to, keys, values }));
  });
  return computed(() => {
    const { run, part, own } = loaded.value ?? {};
    const current = run === shownRun.value && part === pattern.value && own === head.value;
    return current ? loaded.value : null;
  });
}

export const ownRows = rowsOf(
  false,
  ({ cross, head }) => cross ? undefined : head,
);
export const crossRows = rowsOf(true, ({ toSource }) => toSource?.head);

type Rows = typeof ownRows.value;

export function looking(rows: Rows, position: number, weights: Float32Array) {
  const at = selection.hovered.value;
  if (!rows || at === null || at < rows.from || at >= rows.to) return { from: position, weights };
  const start = (at - rows.from) * rows.keys;
  return { from: at, weights: rows.values.subarray(start, start + rows.keys) };
}

/** The other way round: each token's weight on this key. */
export function lookedFrom({ from, to, keys, values }: NonNullable<Rows>, key: number) {
  return new Float32Array(to).map((_, at) => at < from ? 0 : values[(at - from) * keys + key]);
}
