/** The same place in a text, in two runs that split or wrap it differently. */

import type { Token } from "../api/types.ts";

export interface Split {
  tokens: Token[];
  /** What was typed, if that is known. */
  text: string | null;
  /** The position of the first typed token. */
  first: number;
  /** Each typed token's characters in `text`. */
  offsets: number[][];
  /** It has a mask, which another model's text may spell otherwise. */
  masked?: boolean;
}

/** Whether their first `count` tokens are the same. */
export const beginAlike = (one: Token[], other: Token[], count: number) =>
  count <= Math.min(one.length, other.length) &&
  one.slice(0, count).every(({ text }, at) => text === other[at].text);

/** Where a typed token ends in the other text, which may have a prefix more, or other masks. */
function endIn(from: Split, to: Split, at: number): number | null {
  const [start, stop] = from.offsets[at - from.first] ?? [];
  if (stop === undefined || from.text === null || to.text === null) return null;
  if (!from.masked && !to.text.endsWith(from.text)) return null;
  const [own, other] = [[...from.text], [...to.text]];
  if (to.text.endsWith(own.slice(start).join(""))) return stop + other.length - own.length;
  return to.text.startsWith(own.slice(0, stop).join("")) ? stop : null;
}

/** Some tokenizers drop capitals, and mark a piece that goes on from another. */
const letters = ({ text }: Token) => text.trim().replace(/^##(?=.)/, "").toLowerCase();

/** The token that spells the same letters at the same place. */
export function sameToken(from: Split, to: Split, at: number): number | null {
  if (beginAlike(from.tokens, to.tokens, at + 1)) return at;
  const end = endIn(from, to, at);
  const found = to.offsets.findLastIndex(([, stop], own) =>
    stop === end && letters(to.tokens[to.first + own]) === letters(from.tokens[at])
  );
  return found < 0 ? null : to.first + found;
}

/** That token, or else the one that holds its last letter: it has seen all of the word. */
export function samePlace(from: Split, to: Split, at: number): number | null {
  const end = endIn(from, to, at) ?? 0;
  const found = to.offsets.findLastIndex(([start]) => start < end);
  return sameToken(from, to, at) ?? (found < 0 ? null : to.first + found);
}

/** A NumPy index's items, each with its axis. Those after an ellipsis count from the end. */
export function onAxes(index: string, axes: string[]): [item: string, axis: string][] {
  const items: string[] = index.match(/\[[^\]]*\]|[^,]+/g) ?? [];
  const gap = items.indexOf("...");
  const axisOf = (at: number) => axes[gap >= 0 && at > gap ? axes.length - items.length + at : at];
  return items.map((item, at) => [item, at === gap ? "" : axisOf(at)]);
}

/** All of an axis, and its last token, mean the same however the text is split. */
export const holdsAnywhere = (item: string) => [":", "::", "-1", "-1:"].includes(item);

/** One item of an index, with its numbers moved. `null` if any has nowhere to go. */
export function movedItem(item: string, move: (at: number) => number | null): string | null {
  // A step picks by count, and not by text.
  if (/:.*:./.test(item)) return null;
  let lost = false;
  const moved = item.replace(/-?\d+/g, (digits, offset) => {
    const isStop = Number(item[offset - 1] === ":");
    const at = move(Number(digits) - isStop);
    lost ||= at === null;
    return String(at! + isStop);
  });
  return lost ? null : moved;
}
