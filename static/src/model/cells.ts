/** A cell of an intermediate or a weight: where it lies in a run. */

import type { ModelDescription, PartDescription, RunSummary } from "../api/types.ts";

export interface Cell {
  name: string;
  index: number[];
}

export interface Described {
  /** For a weight, the first part that uses it. */
  part: PartDescription;
  isWeight: boolean;
  axes: string[];
  shape: number[];
}

export function describe(
  { parts, spec }: ModelDescription,
  run: RunSummary,
  name: string,
): Described | undefined {
  // A block alone reads its input as others read their embedding table.
  if (spec.bare && name === "x") {
    return {
      part: parts[0],
      isWeight: true,
      axes: ["row", "channel"],
      shape: [spec.vocabulary, spec.width],
    };
  }
  for (const part of parts) {
    if (part.name === name) {
      return { part, isWeight: false, axes: part.axes, shape: run.tensors[name] };
    }
    const weight = part.weights.find((own) => own.name === name);
    if (weight) return { part, isWeight: true, axes: weight.axes, shape: weight.shape };
  }
}

/** A cell's place on each of its axes. */
export type Point = Record<string, number>;

/** `undefined` if this run has no such cell. */
export function locate(
  model: ModelDescription,
  run: RunSummary,
  { name, index }: Cell,
): Point | undefined {
  const { axes, shape } = describe(model, run, name) ?? {};
  if (shape?.length !== index.length || index.some((at, axis) => at >= shape[axis])) return;
  return Object.fromEntries(axes!.map((axis, at) => [axis, index[at]]));
}

/** The key's position, in the part's own sequence or in the source. */
export const keyAt = (at: Point): number | undefined => at.key ?? at.source;

/** As Python would index it. */
export const subscripted = ({ name, index }: Cell) => `${name}[${index.join(", ")}]`;
