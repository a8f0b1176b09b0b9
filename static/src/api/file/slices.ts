/** Slices of a stored tensor, as the REST API's `index`, `positions`, `sources` and `fit` give them. */

import type { Tensor } from "../npy.ts";
import { product } from "../../basics/arrays.ts";

export interface Named extends Tensor {
  axes: string[];
  /** Of an axis of this `size`, it has only these `places`. The `others` need the engine. */
  only?: { axis: number; size: number; places: number[]; others: string };
}

/** As an address spells them, or as a body does. */
type Slice = Partial<Record<"index" | "positions" | "sources" | "fit", unknown>>;

const numbers = (list: unknown) => list ? `${list}`.split(",").map(Number) : undefined;

/** The places that one item of an index picks. The page never asks for a negative step. */
function picked(item: string, size: number): number[] {
  const [start, stop, step] = item.split(":").map((text) => text.trim() ? Number(text) : undefined);
  const from = (edge: number) => edge < 0 ? edge + size : edge;
  if (!item.includes(":")) {
    if (from(start!) >= 0 && from(start!) < size) return [from(start!)];
    throw new Error(`Index ${item} is outside an axis that runs from 0 to ${size - 1}.`);
  }
  const [first, end] = [start ?? 0, stop ?? size].map((edge) =>
    Math.max(0, Math.min(from(edge), size))
  );
  const length = Math.ceil((end - first) / (step ?? 1));
  return Array.from({ length }, (_, at) => first + at * (step ?? 1));
}

/** Each new place on one axis, from the old places of its bin. */
function along({ shape, values }: Tensor, axis: number, bins: number[][]): Tensor {
  const [outer, inner] = [product(shape.slice(0, axis)), product(shape.slice(axis + 1))];
  const result = new Float32Array(outer * bins.length * inner);
  let to = 0;
  for (let row = 0; row < outer; row++) {
    for (const bin of bins) {
      for (let cell = 0; cell < inner; cell++) {
        let best = -Infinity;
        for (const place of bin) {
          const value = values[(row * shape[axis] + place) * inner + cell];
          if (outweighs(value, best)) best = value;
        }
        result[to++] = best;
      }
    }
  }
  return { shape: shape.with(axis, bins.length), values: result };
}

/** By magnitude. A masked score is no value at all, and NaN is never lost. */
function outweighs(value: number, best: number): boolean {
  if (value === -Infinity || Number.isNaN(best)) return false;
  return best === -Infinity || value === -best && value > 0 || !(Math.abs(value) <= Math.abs(best));
}

/** The places that a slice picks on one axis, counted among those that the tensor has. */
function placesOn({ axes, shape, only }: Omit<Named, "values">, axis: number, slice: Slice) {
  const item = `${slice.index ?? ""}`.split(",")[axis] || ":";
  const [isKept, size] = [item.includes(":"), only?.axis === axis ? only.size : shape[axis]];
  const { positions, sources } = slice;
  const chosen = numbers({ token: positions, key: positions, source: sources }[axes[axis]]);
  let places = picked(item, size);
  if (isKept && chosen && places.length === size) {
    places = chosen.flatMap((at) => picked(`${at}`, size));
  }
  return {
    isKept,
    places: only?.axis === axis ? places.map((at) => only.places.indexOf(at)) : places,
  };
}

export const holdsSlice = (whole: Omit<Named, "values">, slice: Slice) =>
  !whole.only || !placesOn(whole, whole.only.axis, slice).places.includes(-1);

export function excerpt(whole: Named, slice: Slice): Named {
  const [fit, kept] = [numbers(slice.fit), [] as number[]];
  let tensor: Tensor = whole;
  whole.shape.forEach((size, axis) => {
    const { isKept, places } = placesOn(whole, axis, slice);
    if (isKept) kept.push(axis);
    const count = Math.min(
      places.length,
      isKept && fit?.[kept.length - 1] || Infinity,
    );
    const edge = (bin: number) => Math.floor(bin * places.length / count);
    if (count === size && places.length === size && places.every((at, own) => at === own)) return;
    const bins = Array.from({ length: count }, (_, bin) => places.slice(edge(bin), edge(bin + 1)));
    tensor = along(tensor, axis, bins);
  });
  const [axes, shape] = [kept.map((at) => whole.axes[at]), kept.map((at) => tensor.shape[at])];
  return { axes, shape, values: tensor.values };
}

/** As lists within lists. */
export function nested({ shape: [rows, ...rest], values }: Tensor): unknown {
  if (rows === undefined) return values[0];
  const size = values.length / rows;
  return Array.from(
    { length: rows },
    (_, at) => nested({ shape: rest, values: values.subarray(at * size, (at + 1) * size) }),
  );
}

/** On a new first axis. */
export function stacked(blocks: Named[]): Named {
  const [{ axes, shape, values: { length } }] = blocks;
  const values = new Float32Array(blocks.length * length);
  blocks.forEach((block, at) => values.set(block.values, at * length));
  return { axes: ["block", ...axes], shape: [blocks.length, ...shape], values };
}
