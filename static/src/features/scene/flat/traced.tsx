/** A trace, on the flat view. */

import type { Subject } from "../drawing/subject.ts";
import type { Layer } from "../../../model/layers.ts";
import { TraceMarks } from "../trace/marks.tsx";
import type { Survey } from "../trace/spots.ts";
import { platesOf } from "./plates.tsx";
import type { FlatSheet, Frame } from "./sheet.ts";
import { shelfPatches } from "./shelf.tsx";
import { arcOf, footOf, headOf } from "./tokens.tsx";

const centred = ({ x, y, width, height }: Frame) => (
  { x: x + width / 2, y: y + height / 2, width, height }
);

const topOf = (frame: Frame) => ({ x: centred(frame).x, y: frame.y });

interface Props {
  sheet: FlatSheet;
  subject: Subject;
}

export function Traced({ sheet, subject }: Props) {
  const [trace, recording] = [subject.trace!, subject.recording!];
  const { rows, pipeX } = sheet;
  const rowOf = (layer: Layer) => rows.find(({ caption }) => caption.layer.key === layer.key)!;
  const worded = rows.filter(({ caption }) => /tokens|attention|bars/.test(caption.layer.kind));
  const deck = worded.find(({ caption }) => caption.layer.kind === "attention")!;
  const survey: Survey = {
    patches: rows.flatMap((row) =>
      row.caption.layer.kind === "shelf"
        ? shelfPatches(row, subject)
        : platesOf(row, recording).flatMap(({ patches }) => patches)
    ),
    slope: 0,
    seen: ({ x, z }) => ({ x, y: z }),
    pin: () => 0,
    onLayer: (layer, span) =>
      topOf(
        footOf(layer.kind === "attention" && recording.cross ? headOf(deck) : rowOf(layer), span),
      ),
    onKey: (span) => topOf(footOf(deck, span)),
    onPipe: (layer) => ({ x: pipeX, y: centred(rowOf(layer)).y - 16 }),
    thread: (link) => arcOf(link, deck, recording),
  };
  const taken = [...rows.map(({ said }) => said), ...worded.map((row) => footOf(row))].map(centred);
  const room = { width: rows[0].x + rows[0].width + 20, height: sheet.height };
  return <TraceMarks {...{ trace, survey, recording, taken }} room={room} />;
}
