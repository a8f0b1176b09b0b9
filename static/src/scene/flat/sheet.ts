/** Where each layer lies in the flat view, in pixels from the top left. */

import { type Caption, captionOf } from "../drawing/captions.ts";
import type { Options, Subject } from "../drawing/subject.ts";
import type { Kind } from "../plan/layers.ts";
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
  pins: 40,
  bars: 62,
};

export interface Frame extends Size {
  x: number;
  y: number;
}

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

export function flatSheet(subject: Subject, options: Options, stage: Size): FlatSheet {
  const width = Math.min(stage.width, WIDEST);
  const narrow = width < NARROW;
  const [pipeX, x, right] = narrow ? [17, 42, 26] : [66, 112, 232];
  const length = width - x - right;
  const { recording } = subject;
  const wordy = recording?.tokens.some(({ text }) => text.trim().length > 2);
  const cramped = length / (recording?.columns.length ?? 1) < 30;

  const wishes = subject.layers.toReversed().map((layer) => {
    const caption = captionOf(layer, subject, options);
    const turned = !!wordy && cramped && /tokens|attention/.test(layer.kind);
    const lines = 1 + Number(!narrow && !!caption.shape) + Number(!!caption.note);
    const height = HEIGHTS[!recording && layer.kind === "bars" ? "tokens" : layer.kind] +
      (turned ? TURNED : 0) -
      ((layer.dim || recording?.before) && layer.kind === "attention" ? YIELDED : 0);
    return { caption, turned, height, text: lines * LINE, over: (layer.clearance ?? 0) * 0.75 };
  });
  const legend = narrow ? 92 : 52;
  const gap = narrow ? 9 : 8;
  const span = (height: number, text: number) =>
    narrow ? height + text + 3 : Math.max(height, text);
  const needed = wishes.reduce((sum, one) => sum + span(one.height, one.text) + one.over + gap, 0);
  // Spare height goes to the threads first, and then between the layers.
  const spare = Math.max(0, stage.height - HEADER - legend - needed);
  const lift = Math.min(spare * 0.6, length / 4);
  const air = gap + Math.min((spare - lift) / wishes.length, 18);

  let top = HEADER;
  const rows = wishes.map(({ caption, turned, height: least, text, over }): Row => {
    top += over;
    const height = least + (caption.layer.kind === "attention" ? lift : 0);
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
