/** A box of a weight, as the slice field holds it. */

import type { Stretch } from "../../basics/stretch.ts";

/** Integers and `start:stop`, as in NumPy. `undefined` for anything else, or an empty box. */
export function parseBox(text: string, shape: number[]): Stretch[] | undefined {
  const items = text.replace(/\s/g, "").split(",");
  if (items.length > shape.length) return;
  const box = shape.map((size, axis) => {
    const [read, first, colon, last] = (items[axis] ?? ":").match(/^(-?\d+)?(:)?(-?\d+)?$/) ?? [];
    const from = (edge: string) => Number(edge) + (Number(edge) < 0 ? size : 0);
    if (!read || !colon && last) return { start: 0, stop: 0 };
    const start = first ? from(first) : 0;
    const stop = colon ? last ? from(last) : size : start + 1;
    return { start: Math.max(0, start), stop: Math.min(size, stop) };
  });
  return box.every(({ start, stop }) => start < stop) ? box : undefined;
}

export const formatBox = (box: Stretch[]) =>
  box.map(({ start, stop }) => `${start}:${stop}`).join();

/** A window on the last two axes, with this cell in its middle where the edges allow. */
export function boxAround(index: number[], shape: number[]): Stretch[] {
  const sides = [1, 1, 12, 16].slice(-shape.length);
  return shape.map((size, axis) => {
    const side = Math.min(size, sides[axis]);
    const start = Math.max(0, Math.min(index[axis] - Math.floor(side / 2), size - side));
    return { start, stop: start + side };
  });
}
