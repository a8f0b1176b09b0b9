/** The sums that the panels show their working for. */

import type { Tensor } from "../../api/npy.ts";

export const sum = (values: Float32Array) => values.reduce((total, value) => total + value, 0);

export const mean = (values: Float32Array) => sum(values) / values.length;

export const times = (a: Float32Array, b: Float32Array) => a.map((value, at) => value * b[at]);

export const length = (values: Float32Array) => Math.sqrt(sum(times(values, values)));

export const distance = (a: Float32Array, b: Float32Array) =>
  length(a.map((value, at) => value - b[at]));

/** The place of the value furthest from 0. */
export function peak(values: Float32Array): number {
  return values.reduce(
    (best, value, at) => Math.abs(value) > Math.abs(values[best]) ? at : best,
    0,
  );
}

/** One entry of the first axis, flattened. */
export function row({ shape, values }: Tensor, at: number): Float32Array {
  const size = values.length / shape[0];
  return values.subarray(at * size, (at + 1) * size);
}

/** The mean of the first axis's entries, flattened. */
export function meanRow(tensor: Tensor): Float32Array {
  const [count] = tensor.shape;
  const rows = Array.from({ length: count }, (_, at) => row(tensor, at));
  return rows[0].map((_, cell) => rows.reduce((total, own) => total + own[cell], 0) / count);
}

/** For each of at most `cells` bins, the place of its peak. */
export function pool(values: Float32Array, cells: number): number[] {
  const bins = Math.min(cells, values.length);
  const edge = (bin: number) => Math.floor(bin * values.length / bins);
  return Array.from(
    { length: bins },
    (_, bin) => edge(bin) + peak(values.subarray(edge(bin), edge(bin + 1))),
  );
}
