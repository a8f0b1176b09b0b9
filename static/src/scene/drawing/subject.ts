/** What a drawing is made from. */

import type { Tensor } from "../../api/npy.ts";
import { shortName } from "../../api/parts.ts";
import type { Candidate, ModelDescription, Token } from "../../api/types.ts";
import { robustRange } from "../../scales.ts";
import { wordText } from "../../text/visible.ts";
import type { Column, Gap } from "../plan/columns.ts";
import type { Layer } from "../plan/layers.ts";

/** Rows of a tensor. Their colours saturate at `centre` ± `range`. */
export interface Rows {
  /** Every `step`th value. */
  values: Float32Array;
  step: number;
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

/** All that the threads need. */
export interface Looks {
  tokens: Token[];
  position: number;
  head: number;
  columns: Column[];
  gaps: Gap[];
  /** Where the followed token looks: heads × all keys. */
  attention: Tensor;
  /** Heads × columns × columns. */
  pattern: Tensor;
  /** Heads × all keys, when threads are weighted by what they carry. */
  carried: Tensor | null;
}

/** The rest, which is empty until it has arrived. */
export interface Contents {
  /** For each panel's tensor: a row per column, or the followed token's alone. */
  rows: Map<string, Rows>;
  /** The followed token's row at each stage of the residual stream. */
  stream: Map<string, Rows>;
  top: Candidate[];
  /** The settings that have reshaped `top`, in words. */
  sampling: string;
}

export type Recording = Looks & Contents;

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

/** Part of a character is named for that character: 今 1/2. */
export function nameOf({ tokens }: Looks, position: number): string {
  const { text, character, start, stop } = tokens[position];
  const piece = character === null ? "" : ` ${position - start + 1}/${stop - start}`;
  return wordText(character ?? text) + piece;
}

export const quoted = (looks: Looks, position: number) => `“${nameOf(looks, position)}”`;

export const isSelected = (layer: Layer, part: string) =>
  layer.kind !== "slab" && layer.parts.some(({ name }) => shortName(name) === part);
