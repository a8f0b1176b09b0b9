/** The block as one SVG, for print, for phones, and for browsers without WebGL. */

import { blockParameters } from "../../../model/parts.ts";
import { counted } from "../../../basics/numbers.ts";
import { wordsFor } from "../drawing/blueprint.ts";
import { slopeTitle } from "../drawing/slope.ts";
import { blockTitle, type Subject } from "../drawing/subject.ts";
import type { Size } from "../plan/layout.ts";
import { options } from "../state.ts";
import { slopeLacking } from "../subject.ts";
import { Bars } from "./bars.tsx";
import { Caption, Legend, Stream, Subtotals } from "./margins.tsx";
import { Paper } from "./marks.tsx";
import { Plates } from "./plates.tsx";
import { flatSheet, NARROW, type Row } from "./sheet.ts";
import { Shelf } from "./shelf.tsx";
import { Heads, Strip, Threads, Tiles } from "./tokens.tsx";
import { Traced } from "./traced.tsx";

function Contents({ row, subject }: { row: Row; subject: Subject }) {
  const [{ kind, blocks }, { recording, model }] = [row.caption.layer, subject];
  if (kind === "shelf") return <Shelf row={row} subject={subject} />;
  if (blocks) return <Strip row={row}>{counted(blocks.count, `${blocks.side} block`)}</Strip>;
  const words = wordsFor(row.caption.layer, model);
  if (!words) return <Plates row={row} recording={recording} />;
  if (!recording) {
    return (
      <>
        {kind === "attention" && <Heads row={row} sizes={model.sizes} />}
        <Strip row={row}>{words}</Strip>
      </>
    );
  }
  if (kind === "tokens") return <Tiles row={row} looks={recording} />;
  return kind === "bars" ? <Bars row={row} recording={recording} /> : <Threads row={row} />;
}

/** A phone has room for the words of only so many bars. */
const NARROW_BARS = 7;

function fitted(subject: Subject, { width }: Size): Subject {
  const { recording } = subject;
  if (!recording || width >= NARROW) return subject;
  return { ...subject, recording: { ...recording, top: recording.top.slice(0, NARROW_BARS) } };
}

export function Flat({ subject: whole, size }: { subject: Subject; size: Size }) {
  const subject = fitted(whole, size);
  const { model, recording, trace } = subject;
  const sheet = flatSheet(subject, options.value, size);
  const parameters = counted(blockParameters(model, subject.stack), "parameter");
  return (
    <Paper
      width={sheet.width}
      height={sheet.height}
      title={blockTitle(subject)}
      subtitle={recording?.slope
        ? slopeTitle(recording.slope)
        : `${model.name} · ${slopeLacking.value ?? parameters}${recording ? "" : " · blueprint"}`}
    >
      {sheet.rows.map((row) => (
        <g key={row.caption.layer.key}>
          <Caption row={row} narrow={sheet.narrow} />
          <Contents row={row} subject={subject} />
        </g>
      ))}
      <Stream sheet={sheet} subject={subject} />
      <Subtotals sheet={sheet} subject={subject} />
      {recording && <Legend sheet={sheet} subject={subject} />}
      {recording && trace && <Traced sheet={sheet} subject={subject} />}
    </Paper>
  );
}
