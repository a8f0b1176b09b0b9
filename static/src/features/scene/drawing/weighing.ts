/** How much each attention thread counts for: its weight, load or effect, or the change in that. */

import type { Tensor } from "../../../api/npy.ts";
import { isMasked } from "../../../model/parts.ts";
import { greatest, sum, upTo } from "../../../basics/arrays.ts";
import { emsOf } from "../../../widgets/diagram/fit.ts";
import { chooseColumns, CUT_OFF, fitColumns, spaceColumns } from "../plan/columns.ts";
import { changeOf } from "./change.ts";
import { unit } from "./figures.ts";
import {
  columnOf,
  keysOf,
  type Line,
  type Looks,
  nameOf,
  type Options,
  type Weighing,
  type Weights,
} from "./subject.ts";
import type { Link } from "./switched.ts";

export interface Thread extends Link {
  attention: number;
  /** The attention without the edits, while the drawing shows the difference. */
  before?: number;
  /** In the measure that the legend names. */
  size: number;
  /** Its magnitude, as a share of that of a thread of full thickness. */
  weight: number;
  cut: boolean;
}

type Compared = Weighing & { before: Weighing | null };

/** Signed threads are coloured by their sign, and not by their head. */
export const isSigned = ({ effect, before }: Compared) => !!(effect || before);

/** Under a causal mask, idle heads park on the first token. It has nowhere else to look itself. */
export const isParked = ({ query, key }: Link, { mask, markers }: Looks) =>
  mask ? key === 0 && query > 0 : !!markers?.[key];

/** Where idle heads park, in words, if that is known. */
export const parkingOf = ({ mask, markers }: Looks) =>
  mask ? "the first token" : markers && "the markers";

const measured = ({ attention, carried, effect }: Weighing) =>
  effect?.values ?? attention.values.map((weight, at) => weight * (carried?.values[at] ?? 1));

/** The followed token's threads: heads × all keys. */
function sizesOf(looks: Compared): Float32Array {
  if (!looks.before) return measured(looks);
  const before = measured(looks.before);
  const typical = greatest(before);
  return measured(looks).map((size, at) => changeOf(before[at], size, typical));
}

/** A thread between two columns in the selected head. Effects are the followed token's alone. */
function between(looks: Looks, row: number, column: number) {
  const { head, columns, before, attention: { shape: [, keys] } } = looks;
  const seen = keysOf(looks).columns;
  const weight = ({ pattern }: Weights) =>
    pattern.values[(head * columns.length + row) * seen.length + column];
  const size = (of: Weights) =>
    of.effect ? 0 : weight(of) * (of.carried?.values[head * keys + seen[column].position] ?? 1);
  return before
    ? {
      attention: weight(looks),
      before: weight(before),
      size: changeOf(size(before), size(looks), 1),
    }
    : { attention: weight(looks), size: size(looks) };
}

/** The size of a thread of full thickness. For loads, the most that one head's come to together. */
export function fullSize(looks: Compared | Looks): number {
  const [[heads, keys], sizes] = [looks.attention.shape, sizesOf(looks)];
  if (isSigned(looks)) {
    const others = "columns" in looks ? othersOf(looks).map(({ size }) => size) : [];
    return greatest([...sizes, ...others]) || 1;
  }
  if (!looks.carried) return 1;
  const totals = upTo(heads).map((head) => sum(sizes.subarray(head * keys, (head + 1) * keys)));
  return greatest(totals) || 1;
}

interface Wish extends Pick<Looks, "tokens" | "position" | "head" | "room"> {
  capacity: number;
  /** Tokens that must have a column. */
  wanted?: number[];
}

/** The columns that hold a token, those that are wanted, and its strongest sources if it has `threads` there. */
export function windowOn(threads: Compared | null, wish: Wish): Line {
  const { tokens, position, head, capacity, wanted = [], room } = wish;
  let weights: Tensor = { shape: [0, tokens.length], values: new Float32Array() };
  if (threads) {
    const { attention, carried, effect, before } = threads;
    const weighing = { attention, carried, effect, before };
    const full = fullSize(weighing);
    const values = sizesOf(weighing).map((size) => unit(Math.abs(size) / full));
    weights = { shape: attention.shape, values };
  }
  const choose = (count: number) => chooseColumns(weights, position, head, count, wanted);
  if (!room) return { tokens, ...spaceColumns(choose(capacity), tokens.length) };
  const least = Math.min(new Set([position, ...wanted]).size + 1, capacity);
  const limits = { tokens: tokens.length, most: capacity, least, room };
  return { tokens, room, ...fitColumns(choose, (at) => emsOf(nameOf(wish, at)), limits) };
}

/**
 * As if another token were followed, from what is already here. Where there are gaps, its sources
 * may lie in them: `everyLook`, the selected head's whole pattern, then gives it its own columns.
 */
export function lookingFrom(looks: Looks, position: number, everyLook: Tensor | null): Looks {
  const { columns, head, pattern, attention: { shape } } = looks;
  const [[heads, keys], count, seen] = [shape, columns.length, keysOf(looks).columns];
  const row = columns.findIndex((column) => column.position === position);
  const anywhere = everyLook && !looks.before && !looks.cross;
  const known = row >= 0 || (anywhere && position < keys);
  if (position === looks.position || !known) return looks;
  function seenIn(weights: Weights): Weights {
    const values = new Float32Array(heads * keys);
    for (let other = 0; other < heads && row >= 0; other++) {
      seen.forEach(({ position: key }, column) => {
        values[other * keys + key] =
          weights.pattern.values[(other * count + row) * seen.length + column];
      });
    }
    return { ...weights, attention: { shape, values }, effect: null };
  }
  const moved = {
    ...looks,
    ...seenIn(looks),
    position,
    before: looks.before && seenIn(looks.before),
  };
  if (!anywhere) return moved;
  const own = everyLook.values.subarray(position * keys, (position + 1) * keys);
  moved.attention.values.set(own, head * keys);
  const alone = { ...pattern, values: new Float32Array(pattern.values.length) };
  return {
    ...moved,
    ...windowOn(moved, { ...moved, capacity: count }),
    pattern: alone,
  };
}

const othersOf = (looks: Looks) =>
  looks.columns.flatMap(({ position: query }, row) =>
    query === looks.position ? [] : keysOf(looks).columns.map(({ position: key }, column) => (
      { head: looks.head, query, key, ...between(looks, row, column) }
    ))
  );

const isSame = (a: Link, b: Link) => a.head === b.head && a.query === b.query && a.key === b.key;

/** The followed token's threads in every head, the others' in the selected head, and all cut ones. */
export function threadsOf(looks: Looks, firstToken: Options["firstToken"]): Thread[] {
  if (looks.unreached) return [];
  const { attention, before, position, off } = looks;
  const [[heads, keys], sizes, full] = [attention.shape, sizesOf(looks), fullSize(looks)];
  const followed = upTo(heads).map((head) =>
    keysOf(looks).columns.map(({ position: key }) => ({
      head,
      query: position,
      key,
      attention: attention.values[head * keys + key],
      before: before?.attention.values[head * keys + key],
      size: sizes[head * keys + key],
    }))
  );
  const known = [...othersOf(looks), ...followed.flat()];
  const alsoCut = off.threads
    .filter((link) => columnOf(looks, link.query) && columnOf(keysOf(looks), link.key))
    .filter((link) => !known.some((thread) => isSame(thread, link)))
    .map((link) => ({ ...link, attention: 0, size: 0 }));
  return [...alsoCut, ...known].map((thread) => ({
    ...thread,
    weight: unit(Math.abs(thread.size) / full),
    cut: off.threads.some((link) => isSame(link, thread)) &&
      !isMasked(looks.mask, thread.query, thread.key),
  })).filter((thread) =>
    thread.cut ||
    (thread.weight >= CUT_OFF && !(firstToken === "hidden" && isParked(thread, looks)))
  );
}
