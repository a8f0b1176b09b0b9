/** What a drawing is made from. */

import type { Tensor } from "../../../api/npy.ts";
import type { Mask } from "../../../model/parts.ts";
import type { Candidate, ModelDescription, PartDescription, Token } from "../../../api/types.ts";
import { upTo } from "../../../basics/arrays.ts";
import { blockWords } from "../../../selection/edits/words.ts";
import { robustRange } from "../../../basics/scales.ts";
import { capitalised, wordText } from "../../../basics/visible.ts";
import type { Column, Gap } from "../plan/columns.ts";
import { type Layer, opens } from "../../../model/layers.ts";
import type { Place } from "../../../model/plan/towers.ts";
import type { Trace } from "../plan/sites.ts";
import type { SwitchedOff } from "./switched.ts";

/** Rows of a tensor. Their colours saturate at `centre` ± `range`. */
export interface Rows {
  /** Every `step`th value. */
  values: Float32Array;
  step: number;
  centre: number;
  range: number;
  /** `false` where a value is NaN or infinite. */
  finite?: boolean;
  /** The run's own values, where `values` are their change from `before`, or follow from `gradient`. */
  own?: Float32Array;
  before?: Float32Array;
  gradient?: Float32Array;
  slope?: Slope;
}

/** What the plates show of a gradient. */
export interface Slope {
  quantity: "gradient" | "product";
  /** The measure, in words. */
  of: string;
}

/** The range of a large row, but not of the largest: the first token's can dwarf all the others. */
export function rangeOf(values: Float32Array, rows: number): number {
  const size = values.length / rows;
  const ranges = Float64Array.from(
    upTo(rows),
    (row) => robustRange(values.subarray(row * size, (row + 1) * size)),
  );
  return ranges.sort()[Math.floor((rows - 1) * 0.7)];
}

/** What sets the thickness of the followed token's threads. Each is heads × all keys. */
export interface Weighing {
  /** Where the followed token looks. */
  attention: Tensor;
  /** The length of what each thread would carry at full weight, if threads show that. */
  carried: Tensor | null;
  /** Each thread's direct effect on a logit's lead, if they show that. */
  effect: Tensor | null;
}

export interface Weights extends Weighing {
  /** Heads × columns × the keys' columns. */
  pattern: Tensor;
}

/** A sequence, and those of its tokens that are drawn. */
export interface Line {
  tokens: Token[];
  columns: Column[];
  gaps: Gap[];
  /** In ems, the length that its words were fitted to. The flat view turns them on their sides. */
  room?: number;
}

/** All that the threads need. */
export interface Looks extends Weights, Line {
  position: number;
  head: number;
  /** The other tower's sequence, and whether the threads run to it. */
  other: Line | null;
  cross: boolean;
  mask: Mask;
  /** In an encoder alone: which tokens stand for no word, as `[SEP]` does. */
  markers?: boolean[];
  /** The same without the edits, while the drawing shows the difference. */
  before: Weights | null;
  /** That difference is from another model's run, and not from the unedited one. */
  ofModels?: boolean;
  /** Whose logit `effect` is on, and less whose, in words. */
  goal: string;
  off: SwitchedOff;
  slope?: Slope;
  /** A slow pass has yet to make the threads. */
  unreached?: boolean;
}

export interface Contender extends Candidate {
  /** Without the edits, while the drawing shows the difference. */
  before?: Pick<Candidate, "logit" | "probability"> & { logProbability: number };
}

/** The experts that a token goes to, the best first, their weights, and every expert's score. */
export type Choices = Record<"chosen" | "weights" | "scores", number[]>;

export interface Route extends Choices {
  /** Without the edits, while the drawing shows the difference. */
  before?: Choices;
  forced: number[];
}

export interface Routing {
  router: PartDescription;
  weights: PartDescription;
  /** By position, for each token that has a column. */
  routes: Map<number, Route>;
}

/** The rest, which is empty until it has arrived. */
export interface Contents {
  /** For each panel's tensor: a row per column, or the followed token's alone. */
  rows: Map<string, Rows>;
  /** The followed token's row at each stage of the residual stream. */
  stream: Map<string, Rows>;
  /** Those stages that a slow pass has yet to reach. */
  dry?: string[];
  /** In a block with experts. */
  routing?: Routing;
  top: Contender[];
  /** The names of the tensors that `top` ranks. */
  ranked?: Record<Options["histogram"], string>;
  /** In words, the settings that have reshaped `top`, or why it is empty. */
  sampling: string;
  /** Why `top` is not the model's answer, if it is not. */
  caveat?: string;
}

export type Recording = Looks & Contents;

export interface Subject extends Place {
  /** The selection that it was loaded for. */
  source: object;
  model: ModelDescription;
  layers: Layer[];
  /** `null` for a blueprint. */
  recording: Recording | null;
  trace: Trace | null;
}

export interface Options {
  part: string;
  expert?: number | null;
  firstToken: "thin" | "full" | "hidden";
  histogram: "probabilities" | "logits";
}

/** Part of a character is named for that character: 今 1/2. */
export function nameOf({ tokens }: Pick<Line, "tokens">, position: number): string {
  const { text, character, start, stop } = tokens[position];
  const piece = character === null ? "" : ` ${position - start + 1}/${stop - start}`;
  return wordText(character ?? text) + piece;
}

export const quoted = (line: Line, position: number) => `“${nameOf(line, position)}”`;

/** The sequence that the threads run to. */
export const keysOf = (looks: Looks): Line => looks.cross ? looks.other! : looks;

/** The sequence that runs along a layer. */
export const lineOf = (looks: Looks, { aside }: Layer): Line => aside ? looks.other! : looks;

export const columnOf = ({ columns }: Line, token: number | undefined) =>
  columns.find(({ position }) => position === token);

export const isSelected = (layer: Layer, part: string) =>
  layer.kind !== "slab" && !opens(layer) &&
  layer.parts.some(({ short }) => short === part);

/** "Block 9", "Decoder block 4" */
export const blockTitle = ({ stack, block }: Place) => capitalised(blockWords({ stack, block }));
