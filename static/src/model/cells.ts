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

/** A block alone reads its input as others read their embedding table. */
const inputOf = ({ sizes }: ModelDescription, name: string) =>
  "row" in sizes && name === "x"
    ? { axes: ["row", "channel"], shape: [sizes.row, sizes.channel] }
    : undefined;

const weightOf = ({ weights }: PartDescription, name: string) =>
  weights.find((own) => own.name === name);

/** The part with this name, or the first that uses this weight. */
export const ownerOf = (model: ModelDescription, name: string) =>
  model.parts.find((part) => part.name === name || weightOf(part, name) || inputOf(model, name));

export function describe(
  model: ModelDescription,
  run: RunSummary,
  name: string,
): Described | undefined {
  const part = ownerOf(model, name);
  if (!part) return;
  const weight = weightOf(part, name) ?? inputOf(model, name);
  const { axes, shape } = weight ?? { axes: part.axes, shape: run.tensors[name] };
  return { part, isWeight: !!weight, axes, shape };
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
