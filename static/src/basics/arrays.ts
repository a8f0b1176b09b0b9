/** Small sums over lists of numbers and slices of tensors. */

export interface Tensor {
  shape: number[];
  /** In C order. Shared through the cache: do not write to it. */
  values: Float32Array;
}

type Numbers = readonly number[] | Float32Array;

/** 0, 1, 2 and so on, short of `stop`. */
export const upTo = (stop: number) => Array.from({ length: stop }, (_, at) => at);

export function sum(values: Numbers): number {
  let total = 0;
  for (let at = 0; at < values.length; at++) total += values[at];
  return total;
}

export const mean = (values: Numbers) => sum(values) / values.length;
export const product = (values: number[]) => values.reduce((all, value) => all * value, 1);

export const times = (a: Float32Array, b: Float32Array) => a.map((value, at) => value * b[at]);
export const lengthOf = (values: Float32Array) =>
  Math.sqrt(values.reduce((squares, value) => squares + value * value, 0));

/** The first place with the largest `score`. It is a place even if every value is NaN. */
export function indexOfLargest(values: Numbers, score = (value: number) => value): number {
  let best = 0;
  for (let at = 1; at < values.length; at++) if (score(values[at]) > score(values[best])) best = at;
  return best;
}

/** The place of the value furthest from 0. */
export const peak = (values: Numbers) => indexOfLargest(values, Math.abs);

/** The greatest magnitude among the finite values, or 0. */
export function greatest(values: Iterable<number>): number {
  let most = 0;
  for (const value of values) if (Number.isFinite(value)) most = Math.max(most, Math.abs(value));
  return most;
}

/** The positions of the `count` greatest weights, in their own order. */
export function strongest(weights: ArrayLike<number>, count: number): number[] {
  return Array.from(weights, (_, position) => position)
    .sort((a, b) => weights[b] - weights[a])
    .slice(0, count)
    .sort((a, b) => a - b);
}

/** The index of a place in an array of this shape, laid flat. */
export const unravel = (place: number, shape: number[]) =>
  shape.map((size, axis) => Math.floor(place / product(shape.slice(axis + 1))) % size);

/** One entry of the first axis, flattened. */
export function row({ shape, values }: Tensor, at: number): Float32Array {
  const size = values.length / shape[0];
  return values.subarray(at * size, (at + 1) * size);
}

/** For each of at most `cells` bins, the place of its peak. */
export function pool(values: Float32Array, cells: number): number[] {
  const bins = Math.min(cells, values.length);
  const edge = (bin: number) => Math.floor(bin * values.length / bins);
  return upTo(bins).map((bin) => edge(bin) + peak(values.subarray(edge(bin), edge(bin + 1))));
}
