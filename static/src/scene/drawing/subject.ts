/** What a drawing is made from. */

import type { Tensor } from "../../api/npy.ts";
import type { Candidate, ModelDescription, Token } from "../../api/types.ts";
import { robustRange } from "../../scales.ts";
import { wordText } from "../../text/visible.ts";
import type { Column, Gap } from "../plan/columns.ts";
import { type Layer, shortName } from "../plan/layers.ts";

/** Whole rows of a tensor. Their colours saturate at `centre` ± `range`. */
export interface Rows {
  values: Float32Array;
  centre: number;
  range: number;
}

/** The range of a large row, but not of the largest: the first token's can dwarf all the others. */
export function rangeOf(values: Float32Array, rows: number): number {
  const size = values.length / rows;
  const ranges = Float64Array.from(
    { length: rows },
    (_, row) => robustRange(values.subarray(row * size, (row + 1) * size)),
  );
  return ranges.sort()[Math.floor((rows - 1) * 0.7)];
}

export interface Recording {
  tokens: Token[];
  position: number;
  head: number;
  temperature: number;
  columns: Column[];
  gaps: Gap[];
  /** For each panel's tensor: a row per column, or the followed token's alone. */
  rows: Map<string, Rows>;
  /** The followed token's row at each stage of the residual stream. */
  stream: Map<string, Rows>;
  /** Where the followed token looks: heads × all keys. */
  attention: Tensor;
  /** The selected head: columns × columns. */
  pattern: Tensor;
  top: Candidate[];
}

export interface Subject {
  /** The selection that it was loaded for. */
  source: object;
  model: ModelDescription;
  block: number;
  layers: Layer[];
  /** `null` for a blueprint. */
  recording: Recording | null;
}

export interface Options {
  part: string;
  firstToken: "thin" | "full" | "hidden";
  histogram: "probabilities" | "logits";
}

export const quoted = ({ tokens }: Recording, position: number) =>
  `“${wordText(tokens[position].text)}”`;

export const isSelected = (layer: Layer, part: string) =>
  layer.kind !== "slab" && layer.parts.some(({ name }) => shortName(name) === part);
