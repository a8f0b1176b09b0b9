/** The token tiles, and the line that runs up through the followed token's column. */

import { counted } from "../../../basics/numbers.ts";
import type { Column, Gap, Span } from "../plan/columns.ts";
import type { Layer } from "../../../model/layers.ts";
import type { Layout, Placed } from "../plan/layout.ts";
import {
  type Choice,
  combine,
  dashed,
  type Drawing,
  type Label,
  onFront,
  onSheet,
  point,
  topOf,
} from "./shapes.ts";
import { columnOf, type Line, lineOf, nameOf, quoted, type Recording } from "./subject.ts";

/** The middle of a column, or of a gap, on a layer's top face. */
export const middleOf = ({ box }: Placed, { from, to }: Span) =>
  onSheet(topOf(box), (from + to) / 2, 0.5);

/** The part of a layer's box that lies in a column. */
export function sliceOf(placed: Placed, span: Span) {
  const half = (span.to - span.from) * topOf(placed.box).across.x / 2;
  const [slice, { x }] = [placed.box.clone(), middleOf(placed, span)];
  [slice.min.x, slice.max.x] = [x - half, x + half];
  return slice;
}

/** A token's word under its column. One that was fitted to the words has its margin built in. */
export function wordOn(placed: Placed, line: Line, column: Column, style: string): Label {
  const word = onFront(sliceOf(placed, column), nameOf(line, column.position), style);
  return line.room ? { ...word, size: 11.5, room: word.room! + 3 } : word;
}

export function tokenTip(line: Line, position: number) {
  const note = `Position ${position}, id ${line.tokens[position].id}`;
  return { title: quoted(line, position), note };
}

/** A token of the other tower is followed there. */
export const choiceOfToken = ({ aside, stack, selects }: Layer, position: number): Choice =>
  aside ? { tower: stack!, position } : { position, part: selects };

export const gapTip = ({ first, last }: Gap) => ({
  title: `${counted(last - first + 1, "token")} not shown`,
  note: `Positions ${first} to ${last}`,
});

export const gapLabels = (placed: Placed, { gaps }: Line) =>
  gaps.map((gap) => ({ ...onFront(sliceOf(placed, gap), "//", "gap"), room: undefined }));

export function drawTokens(placed: Placed, recording: Recording, { closed }: Layout): Drawing {
  const line = lineOf(recording, placed.layer);
  const tiles = line.columns.map((column): Partial<Drawing> => {
    const { position } = column;
    const followed = line === recording && position === recording.position;
    const box = sliceOf(placed, column)
      .expandByVector(point(closed - 1, 0));
    const word = wordOn(placed, line, column, followed ? "token on-brass" : "token");
    return {
      solids: [{
        box,
        radius: 2.5,
        finish: followed ? "brass" : "plate",
        floating: closed === 0,
        choice: choiceOfToken(placed.layer, position),
        tip: tokenTip(line, position),
      }],
      labels: [{ ...word, size: 11.5, room: word.room! - 2 * (1 - closed) }],
    };
  });
  const gaps = line.gaps.map((gap) => {
    const box = sliceOf(placed, gap).expandByVector(point(closed - 1, 0));
    return { box, radius: 2.5, finish: "ghost" as const, tip: gapTip(gap) };
  });
  return combine([...tiles, { solids: gaps, labels: gapLabels(placed, line) }]);
}

export function drawGuide({ placed }: Layout, recording: Recording): Partial<Drawing> {
  if (recording.columns.length === 1) return {};
  const column = columnOf(recording, recording.position)!;
  const first = placed.find(({ layer }) => !layer.aside)!;
  const last = placed.findLast(({ layer }) => layer.junction)!;
  return { strokes: dashed(middleOf(first, column), middleOf(last, column), "selection") };
}
