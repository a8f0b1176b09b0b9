/** What the edits have changed. */

import { greatest, indexOfLargest, sum, upTo } from "../../../basics/arrays.ts";
import { robustRange } from "../../../basics/scales.ts";
import { unit } from "./figures.ts";
import type { Paint } from "./shapes.ts";
import type { Rows } from "./subject.ts";

/** Two runs may add the same terms in another order. That moves a value by less than this share. */
const ROUNDING = 2e-5;

/** 0 for what is only rounding, which a scale fitted to the changes would otherwise blow up. */
export function changeOf(before: number, after: number, typical: number): number {
  const noise = ROUNDING * Math.max(Math.abs(before), typical);
  return before === after || Math.abs(after - before) <= noise ? 0 : after - before;
}

function logProbabilities(logits: Float32Array, vocabulary: number): Float32Array {
  const logTotals = upTo(logits.length / vocabulary).map((at) => {
    const row = logits.subarray(at * vocabulary, (at + 1) * vocabulary);
    const top = row[indexOfLargest(row)];
    return top + Math.log(sum(row.map((logit) => Math.exp(logit - top))));
  });
  return logits.map((logit, at) => logit - logTotals[Math.floor(at / vocabulary)]);
}

/**
 * With a `vocabulary`, each row is that many logits, and the change is in log-probability: a logit
 * can fall while its token grows likelier.
 */
export function changedRows(before: Rows, after: Rows, vocabulary?: number): Rows {
  const typical = Math.abs(before.centre) + before.range;
  const [from, to] = [before, after]
    .map(({ values }) => vocabulary ? logProbabilities(values, vocabulary) : values);
  const values = to.map((value, at) => changeOf(from[at], value, typical));
  // A drawn cell is the greatest of many, so the usual range would clip most of them.
  const range = Math.min(2.2 * robustRange(values.filter(Boolean)), greatest(values) || 1);
  return {
    values,
    step: 1,
    centre: 0,
    range,
    finite: after.finite,
    before: before.values,
    own: after.values,
  };
}

/** The colour of a signed share of a full size. Even the least shows its sign. */
export const signPaint = (share: number, from = "stage", least = 0.3): Paint => [
  from,
  share < 0 ? "negative" : "positive",
  share ? least + (1 - least) * unit(Math.abs(share)) : 0,
];
