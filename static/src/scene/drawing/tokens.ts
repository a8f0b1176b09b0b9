/** The token tiles, and the line that runs up through the followed token's column. */

import { counted } from "../../text/numbers.ts";
import { wordText } from "../../text/visible.ts";
import type { Layout, Placed } from "../plan/layout.ts";
import { combine, dashed, type Drawing, onFront, onSheet, point, topOf } from "./shapes.ts";
import { quoted, type Recording } from "./subject.ts";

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

export function tokenTip(recording: Recording, position: number) {
  const note = `Position ${position}, id ${recording.tokens[position].id}`;
  return { title: quoted(recording, position), note };
}

export const gapLabels = (placed: Placed, { gaps }: Recording) =>
  gaps.map((gap) => ({ ...onFront(sliceOf(placed, gap), "//", "gap"), room: undefined }));

export function drawTokens(placed: Placed, recording: Recording, { closed }: Layout): Drawing {
  const tiles = recording.columns.map((column): Partial<Drawing> => {
    const { position } = column;
    const followed = position === recording.position;
    const box = sliceOf(placed, column)
      .expandByVector(point(closed - 1, 0));
    const text = wordText(recording.tokens[position].text);
    return {
      solids: [{
        box,
        radius: 2.5,
        finish: followed ? "brass" : "plate",
        choice: { position },
        tip: tokenTip(recording, position),
      }],
      labels: [onFront(box, text, followed ? "token on-brass" : "token")],
    };
  });
  const gaps = recording.gaps.map((gap) => {
    const title = `${counted(gap.last - gap.first + 1, "token")} not shown`;
    const box = sliceOf(placed, gap).expandByVector(point(closed - 1, 0));
    const tip = { title, note: `Positions ${gap.first} to ${gap.last}` };
    return { box, radius: 2.5, finish: "ghost" as const, tip };
  });
  return combine([...tiles, { solids: gaps, labels: gapLabels(placed, recording) }]);
}

export function drawGuide({ placed }: Layout, recording: Recording): Partial<Drawing> {
  if (recording.columns.length === 1) return {};
  const column = recording.columns.find(({ position }) => position === recording.position)!;
  const last = placed.findLast(({ layer }) => layer.junction)!;
  return { strokes: dashed(middleOf(placed[0], column), middleOf(last, column), "selection") };
}
