/** What stands round the flat view's layers: the pipe, the captions and the legend. */

import { lengthOf } from "../../../basics/arrays.ts";
import { streamShape, subtotalOf } from "../drawing/captions.ts";
import { emsOf } from "../drawing/lettering.ts";
import { lengthText, pipePaint, streamLive } from "../drawing/pipe.ts";
import type { Subject } from "../drawing/subject.ts";
import { keyOf } from "../drawing/key.ts";
import { isThinned } from "../drawing/threads.ts";
import { options } from "../state.ts";
import { looks } from "../subject.ts";
import { ink, live, pressable, Words } from "./marks.tsx";
import { type FlatSheet, LINE, type Row } from "./sheet.ts";

interface Props {
  sheet: FlatSheet;
  subject: Subject;
}

const levelOf = ({ y, height }: Row) => y + height / 2;

export function Pipe({ sheet: { rows, pipeX: x, narrow }, subject }: Props) {
  const joints = rows.filter(({ caption }) => caption.layer.junction).toReversed();
  let tensor = "";
  const stretches = joints.slice(0, -1).map((row, at) => {
    tensor = row.caption.layer.junction!.stream ?? tensor;
    const answers = streamLive(tensor, subject);
    const [foot, top] = [levelOf(row), levelOf(joints[at + 1])];
    const carried = subject.recording?.stream.get(tensor);
    const unchanged = carried?.before && !carried.values.some(Boolean);
    const focus = row.caption.layer.inBlock && row.caption.layer.junction!.stream;
    return (
      <rect
        key={at}
        class="flat-pipe"
        data-part={answers.choice.part}
        x={x - 5}
        y={top - 1}
        width="10"
        height={foot - top + 2}
        fill={ink(
          pipePaint(tensor, subject, options.value) === "brass"
            ? "brass"
            : unchanged
            ? "tile"
            : "bar",
        )}
        {...focus && { ...pressable(answers.choice), "aria-label": `Residual stream: ${tensor}` }}
        {...live(answers)}
      />
    );
  });
  const branches = joints.map((row, at) => {
    const { kind, stream } = row.caption.layer.junction!;
    const [y, values] = [levelOf(row), subject.recording?.stream.get(stream!)?.values];
    const length = values && !narrow && (
      <Words x={x - (kind === "norm" ? 24 : 14)} y={y} anchor="end" kind="length">
        {lengthText(lengthOf(values))}
      </Words>
    );
    if (kind === "bypass") {
      const d = `M${row.x} ${y}H${x + 18}V${levelOf(joints[at + 2]) + 18}l-12 -12`;
      return <path key={at} class="flat-bypass" d={d} fill="none" stroke={ink("text-2")} />;
    }
    if (kind === "norm") {
      const left = x - Math.min(20, x - 2);
      return (
        <g key={at} class="flat-norm" pointer-events="none">
          <rect
            x={left}
            y={y - 7}
            width={row.x - left}
            height="14"
            rx="3"
            fill={ink("tile")}
            stroke={ink("plate-edge")}
          />
          <Words x={left + 20} y={y} anchor="middle" paint="text">norm</Words>
          {length}
        </g>
      );
    }
    const inward = kind === "add" || kind === "start";
    const tip = inward ? x + (kind === "add" ? 9 : 5) : row.x - 1;
    return (
      <g key={row.caption.layer.key} pointer-events="none">
        <path
          d={`M${x} ${y}H${row.x}`}
          stroke={ink("bar")}
          stroke-dasharray={kind === "pass" ? "3 3" : undefined}
        />
        {kind !== "pass" && (
          <path d={`M${tip} ${y}l${inward ? 7 : -7} -4v8z`} fill={ink("text-2")} />
        )}
        {kind === "add" && (
          <g stroke={ink("text")} stroke-width="1.4" fill={ink("panel")}>
            <circle cx={x} cy={y} r="8.5" />
            <path d={`M${x - 4.5} ${y}h9M${x} ${y - 4.5}v9`} />
          </g>
        )}
        {length}
      </g>
    );
  });
  const deck = rows.find(({ caption }) => caption.layer.kind === "attention")!;
  return (
    <g>
      {stretches}
      {branches}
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
  const { title, ticks, cut, signs } = keyOf(looks.value!, subject.trace);
  const { firstToken } = options.value;
  const thinned = isThinned(looks.value!, firstToken) && !subject.trace;
  const start = x + emsOf(title) * 11 + 14;
  const changes = !!looks.value!.before;
  const parked = firstToken === "hidden" && looks.value!.mask
    ? " To the first token: hidden."
    : thinned
    ? " To the first token: thinned."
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
        {changes
          ? "Cells: the greatest change, clipped. Blank: none."
          : subject.layers[0].printed
          ? "Numbers are rounded: hover for the exact one."
          : "Cells are a sample, and their colours are clipped."}
      </Words>
    </g>
  );
}
