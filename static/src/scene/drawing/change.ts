/** What the edits have changed. */

import { greatest } from "../../arrays.ts";
import { robustRange } from "../../scales.ts";
import { unit } from "./finite.ts";
import type { Paint } from "./shapes.ts";
import type { Rows } from "./subject.ts";

/** Two runs may add the same terms in another order. That moves a value by less than this share. */
const ROUNDING = 2e-5;

/** 0 for what is only rounding, which a scale fitted to the changes would otherwise blow up. */
export function changeOf(before: number, after: number, typical: number): number {
  const noise = ROUNDING * Math.max(Math.abs(before), typical);
  return before === after || Math.abs(after - before) <= noise ? 0 : after - before;
}

export function changedRows(before: Rows, after: Rows): Rows {
  const typical = Math.abs(before.centre) + before.range;
  const values = after.values.map((value, at) => changeOf(before.values[at], value, typical));
  // A drawn cell is the greatest of many, so the usual range would clip most of them.
  const range = Math.min(2.2 * robustRange(values.filter(Boolean)), greatest(values) || 1);
  return {
    values,
    step: 1,
    centre: 0,
    range,
    finite: after.finite,
    before: before.values,
    after: after.values,
  };
}

/** The colour of a signed share of a full size. Even the least shows its sign. */
export const signPaint = (share: number, from = "stage", least = 0.3): Paint => [
  from,
  share < 0 ? "negative" : "positive",
  share ? least + (1 - least) * unit(Math.abs(share)) : 0,
];
