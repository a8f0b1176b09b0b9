/** What stands round the flat view's layers: the pipe, the captions and the legend. */

import type { Layer } from "../../../model/layers.ts";
import { emsOf } from "../../../widgets/diagram/fit.ts";
import { levelOf } from "../../../widgets/diagram/paper.tsx";
import { Pipe } from "../../../widgets/diagram/pipe.tsx";
import { streamShape, subtotalOf } from "../drawing/captions.ts";
import { lengthText, pipePaint, streamLength, streamLive } from "../drawing/pipe.ts";
import type { Subject } from "../drawing/subject.ts";
import { keyOf, showsAttention } from "../drawing/key.ts";
import { QUANTITIES } from "../drawing/slope.ts";
import { isThinned } from "../drawing/threads.ts";
import { options } from "../state.ts";
import { looks } from "../subject.ts";
import { ink, live, pressable, Words } from "./marks.tsx";
import { type FlatSheet, LINE, type Row } from "./sheet.ts";
import { parkingOf } from "../drawing/weighing.ts";

interface Props {
  sheet: FlatSheet;
  subject: Subject;
}

/** The pipe, whose stretches can be chosen, with the length of the followed token's stream. */
export function Stream({ sheet: { rows: all, pipeX: x, narrow }, subject }: Props) {
  const rows = all.map((row) => ({ ...row, layer: row.caption.layer })).toReversed();
  const streams = subject.recording?.stream;
  function stretch(tensor: string, { inBlock, junction }: Layer) {
    const [answers, carried] = [streamLive(tensor, subject), streams?.get(tensor)];
    const unchanged = carried?.before && !carried.values.some(Boolean);
    const chosen = pipePaint(tensor, subject, options.value) === "brass";
    return {
      paint: chosen ? "brass" : unchanged ? "tile" : "bar",
      class: "flat-pipe",
      "data-part": answers.choice.part,
      ...inBlock && junction!.stream &&
        { ...pressable(answers.choice), "aria-label": `Residual stream: ${tensor}` },
      ...live(answers),
    };
  }
  const deck = rows.find(({ layer }) => layer.kind === "attention") ??
    rows.find(({ layer }) => layer.kind === "shelf")!;
  return (
    <g>
      <Pipe x={x} rows={rows} stretch={stretch} />
      {!narrow && rows.map((row) => {
        const { kind, stream = "" } = row.layer.junction ?? {};
        const [carried, left] = [streams?.get(stream), x - (kind === "norm" ? 24 : 14)];
        return carried && !subject.recording!.dry?.includes(stream) && (
          <Words key={row.layer.key} x={left} y={levelOf(row)} anchor="end" kind="length">
            {lengthText(streamLength(carried))}
          </Words>
        );
      })}
      <Words x={x + 15} y={levelOf(deck) + 14} anchor="middle" paint="text-2" turned>
        {`Residual stream ${subject.recording?.before ? "change" : streamShape(subject)}`}
      </Words>
    </g>
  );
}

export function Caption({ row: { caption, said }, narrow }: { row: Row; narrow: boolean }) {
  const { layer, title, shape, notes, parameters, selected, choice } = caption;
  const { x, y, width, height } = said;
  const [first, second] = [y + LINE / 2, y + LINE * (shape && !narrow ? 1.5 : 0.5)];
  return (
    <g
      class="flat-caption"
      data-layer={layer.key}
      aria-pressed={selected}
      {...pressable(choice)}
    >
      <rect
        x={x - 5}
        y={y - 2}
        width={width + 10}
        height={height + 4}
        rx="5"
        fill={ink(selected ? "selection-fill" : "stage")}
      />
      <Words
        x={x}
        y={first}
        size={12}
        strong={!layer.blocks}
        paint={selected ? "selection" : layer.blocks ? "text-3" : "text"}
      >
        {title}
      </Words>
      {shape && <Words x={narrow ? x + emsOf(title) * 12.6 + 8 : x} y={second}>{shape}</Words>}
      <Words x={x + width} y={second} anchor="end" kind="count">{parameters}</Words>
      {notes.map((note, line) => (
        <Words key={note} x={x} y={y + height - LINE * (notes.length - line - 0.5)} room={width}>
          {note}
        </Words>
      ))}
    </g>
  );
}

/** A bracket down the right edge for attention and for the MLP, with its parameters. */
export function Subtotals({ sheet: { rows, width }, subject }: Props) {
  const groups = Map.groupBy(rows, ({ caption }) => caption.layer.group);
  const brackets = [...groups].filter(([group]) => group).map(([group, members]) => {
    const [first, last] = [members[0], members.at(-1)!];
    const [top, foot] = [Math.min(first.y, first.said.y), last.y + last.height];
    return (
      <g key={group}>
        <path d={`M${width - 21} ${top}h3V${foot}h-3`} fill="none" stroke={ink("plate-edge")} />
        <Words
          x={width - 10}
          y={(top + foot) / 2}
          anchor="middle"
          paint="text-2"
          kind="subtotal"
          room={foot - top + 20}
          turned
        >
          {`${group} ${subtotalOf(group, subject)}`}
        </Words>
      </g>
    );
  });
  return <g>{brackets}</g>;
}

export function Legend({ sheet: { legendY: y, narrow, rows: [{ x }] }, subject }: Props) {
  const { title, ticks, cut, signs } = keyOf(looks.value!, subject);
  const { firstToken } = options.value;
  const thinned = isThinned(looks.value!, firstToken) && !subject.trace;
  const start = x + emsOf(title) * 11 + 14;
  const [changes, { slope }] = [!!looks.value!.before, looks.value!];
  const parked = !showsAttention(subject)
    ? ""
    : firstToken === "hidden" && parkingOf(looks.value!)
    ? ` To ${parkingOf(looks.value!)}: hidden.`
    : thinned
    ? ` To ${parkingOf(looks.value!)}: thinned.`
    : "";
  const [left, top] = narrow ? [x, y + 44] : [x + 340, y];
  return (
    <g class="flat-legend">
      <Words x={x} y={y + 10} paint="text-2">{title}</Words>
      {ticks.map(({ width, text }, at) => (
        <g key={at}>
          <path
            d={`M${start + at * 62} ${y + 10}h18`}
            stroke={ink("text-2")}
            stroke-width={width}
          />
          <Words x={start + 22 + at * 62} y={y + 10}>{text}</Words>
        </g>
      ))}
      <Words x={x} y={y + 27}>{`${cut}.${signs ? "" : parked}`}</Words>
      {signs?.words.map((word, at) => (
        <g key={word}>
          <path
            d={`M${x + 140 + at * 76} ${y + 27}h14`}
            stroke={ink(at ? "negative" : "positive")}
            stroke-width="3"
          />
          <Words x={x + 158 + at * 76} y={y + 27}>{word}</Words>
        </g>
      ))}
      <linearGradient id="flat-ramp">
        {["negative", "zero", "positive"].map((name, at) => (
          <stop key={name} offset={at / 2} stop-color={ink(name)} />
        ))}
      </linearGradient>
      <Words x={left} y={top + 10} paint="text-2">{changes ? "less" : "negative"}</Words>
      <rect x={left + 52} y={top + 7} width="100" height="6" rx="3" fill="url(#flat-ramp)" />
      <Words x={left + 158} y={top + 10} paint="text-2">{changes ? "more" : "positive"}</Words>
      <Words x={left} y={top + 27}>
        {slope
          ? `Cells: ${QUANTITIES[slope.quantity]}, ${
            subject.layers[0].printed ? "rounded" : "the greatest, clipped"
          }.`
          : changes
          ? "Cells: the greatest change, clipped. Blank: none."
          : subject.layers[0].printed
          ? "Numbers are rounded: hover for the exact one."
          : "Cells are a sample, and their colours are clipped."}
      </Words>
    </g>
  );
}
