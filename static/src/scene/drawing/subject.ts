/** What a drawing is made from. */

import type { Tensor } from "../../api/npy.ts";
import { shortName } from "../../api/parts.ts";
import type { Candidate, ModelDescription, Token } from "../../api/types.ts";
import { robustRange } from "../../scales.ts";
import { wordText } from "../../text/visible.ts";
import type { Column, Gap } from "../plan/columns.ts";
import type { Layer } from "../plan/layers.ts";
import type { Trace } from "../trace/sites.ts";
import type { SwitchedOff } from "./switched.ts";

/** Rows of a tensor. Their colours saturate at `centre` ± `range`. */
export interface Rows {
  /** Every `step`th value. */
  values: Float32Array;
  step: number;
  centre: number;
  range: number;
  /** With these, `values` are the changes from the one to the other. */
  before?: Float32Array;
  after?: Float32Array;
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

/** What sets the thickness of the followed token's threads. Each is heads × all keys. */
export interface Weighing {
  /** Where the followed token looks. */
  attention: Tensor;
  /** The length of what each thread would carry at full weight, if threads show that. */
  carried: Tensor | null;
  /** Each thread's direct effect on a logit, if they show that. */
  effect: Tensor | null;
}

export interface Weights extends Weighing {
  /** Heads × columns × columns. */
  pattern: Tensor;
}

/** All that the threads need. */
export interface Looks extends Weights {
  tokens: Token[];
  position: number;
  head: number;
  columns: Column[];
  gaps: Gap[];
  /** The same without the edits, while the drawing shows the difference. */
  before: Weights | null;
  /** Whose logit `effect` is on, in words. */
  goal: string;
  off: SwitchedOff;
}

export interface Contender extends Candidate {
  /** Without the edits, while the drawing shows the difference. */
  before?: Pick<Candidate, "logit" | "probability">;
}

/** The rest, which is empty until it has arrived. */
export interface Contents {
  /** For each panel's tensor: a row per column, or the followed token's alone. */
  rows: Map<string, Rows>;
  /** The followed token's row at each stage of the residual stream. */
  stream: Map<string, Rows>;
  top: Contender[];
  /** In words, the settings that have reshaped `top`, or why it is empty. */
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
  trace: Trace | null;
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
