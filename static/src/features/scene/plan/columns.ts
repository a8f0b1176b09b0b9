/** Which tokens get a column, and where the columns stand. */

import { MathUtils } from "three";
import type { Tensor } from "../../../api/npy.ts";
import { upTo } from "../../../basics/arrays.ts";

const { clamp } = MathUtils;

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

/** In ems. A plain column's, the margin round a word, and the longest word that is never cut. */
const WORD = { plain: 3, margin: 0.9, longest: 9 };
/** Where some words are left out anyway, the rest take only this much of the room, and are larger. */
const EASE = 0.8;

const needed = (ems: number) => clamp(ems, 0.4, WORD.longest) + WORD.margin;

/** How many of these words, from the first, are whole in even shares of `room`. All are in ems. */
export const evenCount = (words: number[], room: number) =>
  words.findLastIndex((_, last) =>
    last === 0 || needed(Math.max(...words.slice(0, last + 1))) * (last + 1) <= room
  ) + 1;

/**
 * Columns that hold their words whole, in `room` ems: all alike, or else each as wide as its word,
 * or else fewer. `choose` gives so many, from `most` down to `least`.
 */
export function fitColumns(
  choose: (count: number) => number[],
  emsAt: (position: number) => number,
  { tokens, most, least, room }: Record<"tokens" | "most" | "least" | "room", number>,
) {
  const needs = (position: number) => needed(emsAt(position));
  const fit = ({ columns }: { columns: Column[] }, share: number) =>
    columns.every(({ position, from, to }) => needs(position) <= (to - from) * room * share);
  const even = spaceColumns(choose(most), tokens);
  if (fit(even, EASE)) return even;
  for (let count = even.columns.length;; count--) {
    const spaced = spaceColumns(choose(count), tokens, (at) => needs(at) / WORD.plain);
    if (count <= least || fit(spaced, spaced.gaps.length ? EASE : 1)) return spaced;
  }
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
