/** A gradient, in the values' place. */

import { greatest, upTo } from "../../../basics/arrays.ts";
import { robustRange } from "../../../basics/scales.ts";
import { capitalised } from "../../../basics/visible.ts";
import type { Rows, Slope } from "./subject.ts";

export const QUANTITIES = { gradient: "gradient", product: "value × gradient" };

/** No cell is more than this many times the range. A few logits dwarf all the rest. */
const MOST_CLIPPED = 20;

/** Gradient of “Mary” less “John” */
export const slopeTitle = ({ quantity, of }: Slope) =>
  `${capitalised(QUANTITIES[quantity])} of ${of}`;

/** `own` holds this many `rows`, each a token's. */
export function slopedRows(own: Rows, gradient: Float32Array, slope: Slope, rows: number): Rows {
  const values = slope.quantity === "product"
    ? gradient.map((each, at) => each && each * own.values[at])
    : gradient;
  // Most tokens hardly matter, and later ones not at all, so the scale is the strongest token's.
  const size = values.length / rows;
  const ranges = upTo(rows).map((row) => values.subarray(row * size, (row + 1) * size))
    .map((row) => row.filter(Boolean)).filter(({ length }) => length).map(robustRange);
  return {
    values,
    step: 1,
    centre: 0,
    range: Math.max(greatest(ranges), greatest(values) / MOST_CLIPPED) || 1,
    finite: values.every(Number.isFinite),
    own: own.values,
    gradient,
    slope,
  };
}
