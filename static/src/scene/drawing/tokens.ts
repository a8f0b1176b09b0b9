/** The token tiles, and the line that runs up through the followed token's column. */

import { counted } from "../../text/numbers.ts";
import type { Gap } from "../plan/columns.ts";
import type { Layout, Placed } from "../plan/layout.ts";
import { combine, dashed, type Drawing, onFront, onSheet, point, topOf } from "./shapes.ts";
import { type Looks, nameOf, quoted, type Recording } from "./subject.ts";

/** The middle of a column, or of a gap, on a layer's top face. */
export const middleOf = ({ box }: Placed, { from, to }: { from: number; to: number }) =>
  onSheet(topOf(box), (from + to) / 2, 0.5);

/** The part of a layer's box that lies in a column. */
export function sliceOf(placed: Placed, span: { from: number; to: number }) {
  const half = (span.to - span.from) * topOf(placed.box).across.x / 2;
  const [slice, { x }] = [placed.box.clone(), middleOf(placed, span)];
  [slice.min.x, slice.max.x] = [x - half, x + half];
  return slice;
}

export function tokenTip(recording: Looks, position: number) {
  const note = `Position ${position}, id ${recording.tokens[position].id}`;
  return { title: quoted(recording, position), note };
}

export const gapTip = ({ first, last }: Gap) => ({
  title: `${counted(last - first + 1, "token")} not shown`,
  note: `Positions ${first} to ${last}`,
});

export const gapLabels = (placed: Placed, { gaps }: Looks) =>
  gaps.map((gap) => ({ ...onFront(sliceOf(placed, gap), "//", "gap"), room: undefined }));

export function drawTokens(placed: Placed, recording: Recording, { closed }: Layout): Drawing {
  const tiles = recording.columns.map((column): Partial<Drawing> => {
    const { position } = column;
    const followed = position === recording.position;
    const box = sliceOf(placed, column)
      .expandByVector(point(closed - 1, 0));
    const text = nameOf(recording, position);
    return {
      solids: [{
        box,
        radius: 2.5,
        finish: followed ? "brass" : "plate",
        floating: closed === 0,
        choice: { position, part: "embed" },
        tip: tokenTip(recording, position),
      }],
      labels: [{ ...onFront(box, text, followed ? "token on-brass" : "token"), size: 11.5 }],
    };
  });
  const gaps = recording.gaps.map((gap) => {
    const box = sliceOf(placed, gap).expandByVector(point(closed - 1, 0));
    return { box, radius: 2.5, finish: "ghost" as const, tip: gapTip(gap) };
  });
  return combine([...tiles, { solids: gaps, labels: gapLabels(placed, recording) }]);
}

export function drawGuide({ placed }: Layout, recording: Recording): Partial<Drawing> {
  if (recording.columns.length === 1) return {};
  const column = recording.columns.find(({ position }) => position === recording.position)!;
  const last = placed.findLast(({ layer }) => layer.junction)!;
  return { strokes: dashed(middleOf(placed[0], column), middleOf(last, column), "selection") };
}
