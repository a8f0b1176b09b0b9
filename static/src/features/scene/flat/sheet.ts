/** Where each layer lies in the flat view, in pixels from the top left. */

import type { Frame } from "../../../widgets/diagram/paper.tsx";
import { type Caption, captionOf } from "../drawing/captions.ts";
import { gridToPrint, PRINTED } from "../drawing/cells.ts";
import {
  keysOf,
  type Line,
  lineOf,
  type Looks,
  type Options,
  type Subject,
} from "../drawing/subject.ts";
import { type Kind, type Layer, type Panel, rowSize } from "../../../model/layers.ts";
import type { Size } from "../plan/layout.ts";

export const LINE = 14;
const HEADER = 57;
/** Under this width the captions stand over their layers, and not beside them. */
export const NARROW = 620;
const WIDEST = 1400;
/** The extra room that a token's name takes when it is turned on its side. */
const TURNED = 32;

/** What the threads give up to a trace or to notes of change, unless there is height to spare. */
const YIELDED = 48;

const HEIGHTS: Record<Kind, number> = {
  tokens: 22,
  plate: 20,
  norm: 11,
  slab: 16,
  heads: 26,
  attention: 120,
  source: 0,
  pins: 40,
  router: 20,
  shelf: 104,
  bars: 62,
};

export type { Frame };

export interface Row extends Frame {
  caption: Caption;
  /** Where its caption stands. */
  said: Frame;
  /** Its words are turned on their sides, for want of room. */
  turned: boolean;
}

export interface FlatSheet extends Size {
  /** Top to bottom. */
  rows: Row[];
  narrow: boolean;
  pipeX: number;
  legendY: number;
}

/** Between plates that lie side by side. */
export const GAP = 8;

export const letterRoom = ({ letter }: Panel) => letter ? 12 + letter.length * 5 : 0;

/** A line of type for each row of the narrowest column's numbers. */
function heightToPrint(layer: Layer, looks: Looks, length: number): number {
  if (!layer.printed || !/plate|norm|heads|router/.test(layer.kind)) return 0;
  const share = Math.min(...lineOf(looks, layer).columns.map(({ from, to }) => to - from));
  const rows = layer.panels.map((panel) => {
    const width = ((length + GAP) / layer.slots - GAP - letterRoom(panel)) * share - 5;
    return gridToPrint(rowSize(panel.part), width / PRINTED.flat).rows;
  });
  return 3 + LINE * Math.max(...rows);
}

export function flatSheet(subject: Subject, options: Options, stage: Size): FlatSheet {
  const width = Math.min(stage.width, WIDEST);
  const narrow = width < NARROW;
  const [pipeX, x, right] = narrow ? [17, 42, 26] : [66, 112, 232];
  const length = width - x - right;
  const { recording } = subject;
  const cramped = ({ tokens, columns }: Line) =>
    tokens.some(({ text }) => text.trim().length > 2) && length / columns.length < 30;

  const wishes = subject.layers.filter(({ kind }) => kind !== "source").toReversed().map(
    (layer) => {
      const caption = captionOf(layer, subject, options);
      const deck = layer.kind === "attention";
      if (deck && recording?.cross) caption.notes.unshift("target above, source below");
      const turned = !!recording && (deck || layer.kind === "tokens") &&
        cramped(deck ? keysOf(recording) : lineOf(recording, layer));
      const lines = 1 + Number(!narrow && !!caption.shape) + caption.notes.length;
      const height = Math.max(
        HEIGHTS[!recording && layer.kind === "bars" ? "tokens" : layer.kind],
        recording ? heightToPrint(layer, recording, length) : 0,
      ) +
        (deck && recording?.cross ? HEIGHTS.tokens + 16 : 0) +
        (layer.kind === "shelf" && layer.spacious ? 60 : 0) +
        (turned ? TURNED : 0) -
        ((layer.dim || recording?.before) && layer.kind === "attention" ? YIELDED : 0);
      // A gap parts the towers.
      const parted = layer.onSource &&
        (layer.key === "aside.output" || layer.junction?.kind === "end");
      const over = (layer.clearance ?? 0) * 0.75 + (parted ? 22 : 0);
      return { caption, turned, height, text: lines * LINE, over };
    },
  );
  const legend = narrow ? 92 : 52;
  const gap = narrow ? 9 : 8;
  const span = (height: number, text: number) =>
    narrow ? height + text + 3 : Math.max(height, text);
  const needed = wishes.reduce((sum, one) => sum + span(one.height, one.text) + one.over + gap, 0);
  // Spare height goes to the threads first, and then between the layers.
  const spare = Math.max(0, stage.height - HEADER - legend - needed);
  const lift = Math.min(spare * 0.6, length / 4);
  const air = gap + Math.min((spare - lift) / wishes.length, 18);

  const threaded = subject.layers.find(({ kind, spacious }) =>
    kind === "attention" || kind === "shelf" && spacious
  );

  let top = HEADER;
  const rows = wishes.map(({ caption, turned, height: least, text, over }): Row => {
    top += over;
    const height = least + (caption.layer === threaded ? lift : 0);
    const whole = span(height, text);
    const y = top + (narrow ? whole - height : (whole - height) / 2);
    const said = narrow
      ? { x, y: top, width: length, height: text }
      : { x: x + length + 22, y: top + (whole - text) / 2, width: 176, height: text };
    top += whole + air;
    return { caption, turned, said, x, y, width: length, height };
  });
  return { rows, narrow, pipeX, legendY: top, width, height: Math.floor(top + legend) };
}
