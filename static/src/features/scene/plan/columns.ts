/** Which tokens get a column, and where the columns stand. */

import type { Tensor } from "../../../api/npy.ts";
import { sum, upTo } from "../../../basics/arrays.ts";

/** Threads of less weight than this are not drawn. */
export const CUT_OFF = 0.045;

/** A run of left-out tokens takes this much of a column. */
const GAP = 0.45;

/** Single characters need half the room that words do. `room` is 1 on most screens. */
export const capacityFor = (texts: string[], room: number) =>
  (texts.every((text) => [...text].length <= 1) ? 32 : 16) * room;

/**
 * At most `capacity` positions, in order: the followed token, the `wanted` ones and the first, then
 * the strongest sources in `head` and in the other heads, then the followed token's neighbours.
 */
export function chooseColumns(
  { shape: [heads, tokens], values }: Tensor,
  position: number,
  head: number,
  capacity: number,
  wanted: number[] = [],
): number[] {
  const all = upTo(tokens);
  const strongest = (weight: (key: number) => number) =>
    all.map((key) => ({ key, weight: weight(key) })).filter(({ weight }) => weight >= CUT_OFF)
      .sort((a, b) => b.weight - a.weight).map(({ key }) => key);
  const inAnyHead = (key: number) =>
    Math.max(...Array.from({ length: heads }, (_, other) => values[other * tokens + key]));
  const sources = new Set([
    position,
    ...wanted.filter((key) => key < tokens),
    0,
    ...strongest((key) => values[head * tokens + key]),
    ...strongest(inAnyHead),
  ]);
  // Earlier neighbours come first: they are what the token can see.
  const distance = (key: number) => key > position ? (key - position) * 2.5 : position - key;
  const chosen = new Set([
    ...[...sources].slice(0, Math.max(Math.ceil(capacity * 0.7), new Set(wanted).size + 1)),
    ...all.toSorted((a, b) => distance(a) - distance(b)),
  ]);
  return [...chosen].slice(0, capacity).sort((a, b) => a - b);
}

/** In shares of a plate's length. */
export interface Span {
  from: number;
  to: number;
}

export interface Column extends Span {
  position: number;
}

export interface Gap extends Span {
  first: number;
  last: number;
}

/** Widths that suit the words. Short of room, the long ones give way, so that the short stay whole. */
export function fitting(positions: number[], emsAt: (position: number) => number, room: number) {
  const cutTo = (most: number) => (position: number) =>
    (Math.min(Math.max(emsAt(position), 0.4), most) + 0.9) / 3;
  const choices = [5, 4, 3, 2.5, 2].map(cutTo);
  return choices.find((widthOf) => sum(positions.map(widthOf)) <= room) ?? choices.at(-1)!;
}

/** A plain column has a `widthOf` 1. */
export function spaceColumns(positions: number[], tokens: number, widthOf = (_: number) => 1) {
  const columns: Column[] = [];
  const gaps: Gap[] = [];
  let [at, next] = [0, 0];
  for (const position of [...positions, tokens]) {
    if (position > next) gaps.push({ first: next, last: position - 1, from: at, to: at += GAP });
    if (position < tokens) columns.push({ position, from: at, to: at += widthOf(position) });
    next = position + 1;
  }
  const shared = <T extends Span>(span: T): T => ({
    ...span,
    from: span.from / at,
    to: span.to / at,
  });
  return { columns: columns.map(shared), gaps: gaps.map(shared) };
}
