/** The layers that a drawing is made of. */

import type { PartDescription } from "../api/types.ts";
import { product, upTo } from "../basics/arrays.ts";
import type { Stack } from "./parts.ts";

export type Kind =
  | "tokens"
  | "plate"
  | "norm"
  | "slab"
  | "heads"
  | "attention"
  /** The posts of the tokens that cross-attention looks at. */
  | "source"
  | "pins"
  /** A mixture's scores for each token, and the row of its experts. */
  | "router"
  | "shelf"
  | "bars";

/** One tensor's plate. A layer holds up to three, side by side. */
export interface Panel {
  part: PartDescription;
  letter?: string;
  /** Its depth as a share of the layer's. */
  breadth: number;
  /** The one token whose row fills it, for a trace. */
  only?: number;
}

export interface Junction {
  /** A `norm` lies across the pipe. A `bypass` runs beside it, up to the next addition. */
  kind: "start" | "read" | "add" | "bypass" | "norm" | "pass" | "end";
  /** The tensor that the pipe carries from here up, where that changes. */
  stream?: string;
}

export interface Layer {
  /** No other layer has it. A step's is the short name of the first part that it shows. */
  key: string;
  /** The name and role of its step. Others are `tokens`, `input`, `blocks`, `source` and `output`. */
  step: string;
  role: string;
  kind: Kind;
  title: string;
  /** Every part that it stands for. */
  parts: PartDescription[];
  panels: Panel[];
  /** How many panels would fill its length. */
  slots: number;
  /** It belongs to the opened block. */
  inBlock: boolean;
  /** The tower that it stands in. */
  stack: Stack;
  /** Its columns are the source's tokens. */
  onSource: boolean;
  /** It is not in the opened tower, so its columns are the other sequence's. */
  aside?: boolean;
  /** Its sub-layer's title. Norms stand outside the groups. */
  group?: string;
  /** Its sub-layer looks at the source. */
  cross?: boolean;
  /** It stands for the whole of an attention that is not the opened one. */
  folded?: boolean;
  /** It is a part of a mixture that has the room of a folded attention. */
  spacious?: boolean;
  /** The part that a click on its caption selects, where that is not its first plate's. */
  selects?: string;
  /** What this model's design does here that others do not. */
  remarks?: string[];
  /** It holds so few numbers that each is printed in its cell. */
  printed?: boolean;
  /** For a trace: its values stand back, and it has this much more room above it. */
  dim?: boolean;
  clearance?: number;
  junction?: Junction;
  /** The blocks that a slab stands for, and the one that lies next to the opened block. */
  blocks?: { count: number; nearest: number; side: string };
}

/** The parts that the pipe stands for. In a post-norm block those include the sums. */
export const isStream = ({ junction }: PartDescription) => junction === "carries";

/** The tower that a click on the layer opens, if it is a part of the closed one. */
export const opens = ({ aside, inBlock, stack }: Layer) => aside && !inBlock ? stack! : undefined;

/** How many numbers a part holds for one token. */
export const rowSize = (part: PartDescription) => product(part.shape.map((size) => size ?? 1));

/** The token whose row fills a panel, or `null` where it has a row for each column. */
export const loneToken = (layer: Layer, { part, only }: Panel, followed: number) =>
  only ??
    (layer.kind === "pins" || layer.kind === "shelf" ||
        (part.axes.includes("vocabulary") && !layer.printed)
      ? followed
      : null);

/** As many experts as a token goes to, evenly spaced, for a drawing that has no token. */
export const sampleOfExperts = ({ expert, choice }: Record<string, number>) =>
  upTo(choice).map((slot) => Math.floor((slot + 0.5) * expert / choice));

/** A part with a value for each pair of tokens shows the followed query's, under each key. */
export const isByKey = ({ axes }: PartDescription) => axes[2] === "key";
