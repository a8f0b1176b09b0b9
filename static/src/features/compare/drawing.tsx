/** A compared model: a plate for each layer of its plan, and a number on each difference. */

import type { ModelDescription } from "../../api/types.ts";
import { sum } from "../../basics/arrays.ts";
import { counted, formatCount } from "../../basics/numbers.ts";
import { towerOf } from "../../model/parts.ts";
import { type Label, MARKED } from "../../model/roles/designs/faces.ts";
import type { Finding } from "../../model/roles/designs/topics.ts";
import { topic as chosen } from "../../selection/compare.ts";
import { ExpertFan } from "../../widgets/diagram/experts.tsx";
import { emsOf } from "../../widgets/diagram/fit.ts";
import { type Frame, ink, levelOf, Paper, Words } from "../../widgets/diagram/paper.tsx";
import { Pipe } from "../../widgets/diagram/pipe.tsx";
import { Fan, Plate } from "../../widgets/diagram/plate.tsx";
import { feeds, type Row } from "./lineup.ts";

const [WIDTH, PIPE, LEFT, RIGHT] = [360, 40, 76, 312];
/** A plate's front face, the depth of its top face, and the room for the fan of heads. */
const [FACE, DEPTH, FAN] = [23, 5, 46];
/** Above the top row, and between plates side by side, rows, sub-layers, and a block and the rest. */
const GAPS = { top: 21, plates: 9, rows: 12, groups: 18, block: 26 };

type Placed = Row & Frame & { plates: (Label & Frame)[]; aside: boolean };

const inBlock = ({ group }: Row) => group !== "input" && group !== "output";

function spread(labels: Label[], frame: Frame) {
  const room = frame.width - GAPS.plates * (labels.length - 1);
  const unit = room / sum(labels.map(({ share = 1 }) => share));
  let next = frame.x;
  return labels.map((label) => {
    const [x, width] = [next, unit * (label.share ?? 1)];
    next += width + GAPS.plates;
    return { ...label, ...frame, x, width };
  });
}

function place(rows: Row[], model: ModelDescription): Placed[] {
  const heights = rows.map(({ layer, lacked }) =>
    FACE + (/attention|router/.test((layer ?? lacked)!.kind) ? FAN : 0)
  );
  const gaps = rows.map((row, at) => {
    const under = rows[at - 1] ?? row;
    if (inBlock(row) !== inBlock(under)) return GAPS.block;
    return row.group === under.group ? GAPS.rows : GAPS.groups;
  });
  let y = GAPS.top + sum(heights) + sum(gaps);
  const placed: Placed[] = [];
  for (const [at, row] of rows.entries()) {
    const { layer, face: { across, labels } } = row;
    const next = rows.slice(at + 1).find(({ layer }) => layer)?.layer;
    // What the next row does not read, the stem must pass by.
    const aside = !!across || !!layer && !!next && inBlock(row) && !row.face.topic &&
        !layer.junction && !feeds(layer, next);
    const over = across && placed.findLast(({ aside }) => !aside)!.plates[across - 1];
    const x = layer?.junction?.kind === "norm" ? PIPE - 9 : LEFT;
    const right = over ? over.x + over.width : aside ? (LEFT + RIGHT) / 2 - 14 : RIGHT;
    y -= gaps[at] + heights[at];
    const frame = { x, y, width: right - x, height: heights[at] };
    placed.push({
      ...row,
      ...frame,
      aside,
      plates: spread(layer ? labels(layer, model) : [], frame),
    });
  }
  return placed;
}

/** From each row up to the next, where the way does not lead through the stream. */
function stems(rows: Placed[]): string {
  return rows.flatMap((row, at) => {
    const under = rows.slice(0, at).findLast(({ layer, aside }) => layer && !aside);
    if (!row.layer || !under || row.face.across) return [];
    if (!/read|end/.test(under.layer!.junction?.kind ?? "read")) return [];
    const { plates } = row.aside || row.plates.length > under.plates.length ? row : under;
    return plates.map(({ x, width }) => `M${x + width / 2} ${under.y}V${row.y + row.height}`);
  }).join("");
}

/** The projection of a block that a row stands for, if any. It may have a bias. */
const projectionOf = ({ layer, face }: Row) =>
  face.row === "inputs"
    ? undefined
    : layer?.parts.find(({ op, block }) => op === "linear" && block !== null);

function Plates({ row, lit }: { row: Placed; lit: boolean }) {
  const [y, edge] = [row.y + FACE / 2, lit ? "selection" : "bar"];
  if (!row.layer) {
    return (
      <Plate frame={row} fill="stage" edge={edge} dashed>
        <Words x={LEFT + 9} y={y} size={12.5} paint={lit ? edge : "text-3"} room={row.width - 16}>
          {row.face.absent}
        </Words>
      </Plate>
    );
  }
  const biased = (projectionOf(row)?.weights.length ?? 0) > 1;
  return row.plates.map((plate) => {
    const { name, size = "", x, width } = plate;
    const [inset, bias] = width < 70 ? [5.5, "+b"] : [8.5, " +b"];
    const figure = size + (biased ? bias : "");
    const room = width - 2 * inset - emsOf(figure) * 11.5;
    return (
      <Plate
        key={name}
        frame={plate}
        depth={DEPTH}
        fill={lit ? "selection-fill" : "panel"}
        edge={edge}
      >
        <Words x={x + inset} y={y} size={12.5} paint={lit ? edge : "text"} kind="name" room={room}>
          {name}
        </Words>
        <Words x={x + width - inset} y={y} size={11.5} paint="text-2" anchor="end">{figure}</Words>
      </Plate>
    );
  });
}

function Mark({ finding, y, open }: { finding: Finding; y: number; open: boolean }) {
  function onClick(event: MouseEvent) {
    event.stopPropagation();
    chosen.value = finding.topic.id;
  }
  const x = RIGHT + 20;
  return (
    <g class="mark" onClick={onClick}>
      <circle
        cx={x}
        cy={y}
        r={9.5}
        fill={ink(open ? "selection" : "stage")}
        stroke={ink("selection")}
      />
      <Words x={x} y={y} size={12} strong anchor="middle" paint={open ? "panel" : "selection"}>
        {`${finding.mark}`}
      </Words>
    </g>
  );
}

/** The row that carries a finding's number. The lowest does, where no row stands for it. */
function carrierOf({ topic }: Finding, rows: Placed[]): Placed {
  const listed = MARKED[topic.id]?.flatMap((id) => rows.filter((row) => row.id === id)) ??
    rows.filter(({ layer, lacked }) => (layer ?? lacked)!.step === topic.step);
  return listed.find(({ layer }) => layer) ?? listed[0] ?? rows[0];
}

interface Props {
  model: ModelDescription;
  rows: Row[];
  findings: Finding[];
  open: string;
}

export function BlockDrawing({ model, rows: own, findings, open }: Props) {
  const rows = place(own, model);
  const [bottom, top, block] = [rows[0], rows.at(-1)!, rows.filter(inBlock)];
  const [blockTop, blockFoot] = [block.at(-1)!.y - 15, block[0].y + FACE + 10];
  const { name: tower, blocks } = towerOf(model);
  const [first, last] = [bottom, top].map(({ layer }) =>
    layer!.parts.flatMap(({ weights }) => weights)
  );
  const tied = last.some(({ name }) => name === first[0]?.name);
  const names = rows.flatMap(({ plates }) => plates.map(({ name }) => name));
  return (
    <Paper
      kind="block-drawing"
      width={WIDTH}
      height={bottom.y + FACE + GAPS.rows}
      title={`${model.name}, from input to output: ${names.join(", ")}`}
    >
      <g fill="none" stroke={ink("bar")}>
        <rect
          x={6}
          y={blockTop}
          width={RIGHT + 32}
          height={blockFoot - blockTop}
          rx={8}
          stroke={ink("rule-strong")}
        />
        <path d={stems(rows)} stroke-width="2" />
        {tied && (
          <path
            class="tie"
            d={`M${RIGHT} ${levelOf(bottom)}H${WIDTH - 4}V${levelOf(top)}H${RIGHT}`}
            stroke={ink(open === top.face.topic ? "selection" : "bar")}
            stroke-width="1.2"
            stroke-dasharray="5 3"
          />
        )}
      </g>
      <Words x={PIPE - 20} y={blockTop + 10} size={12.5} strong paint="text" anchor="end" turned>
        {counted(blocks, tower ? `${tower} block` : "block")}
      </Words>
      <Words x={PIPE - 18} y={blockFoot - 16} size={11.5} turned>
        {`Residual stream, ${formatCount(model.sizes.channel)} wide`}
      </Words>
      <Pipe
        x={PIPE}
        rows={rows.flatMap(({ layer, ...frame }) => layer ? { ...frame, layer } : [])}
      />
      {rows.map((row) => {
        const carried = findings.filter((finding) => carrierOf(finding, rows) === row);
        const marks = carried.filter(({ mark }) => mark);
        const topic = row.face.topic ?? carried.find(({ topic }) => topic.step)?.topic.id;
        const lit = topic === open || carried.some(({ topic }) => topic.id === open) ||
          (open === "biases" && !!projectionOf(row));
        const fan = { x: LEFT + 9, y: row.y + FACE + 8, width: row.width - 17, height: FAN - 19 };
        return (
          <g
            key={row.id}
            data-row={row.id}
            data-topic={topic}
            data-lit={lit}
            onClick={() => topic && (chosen.value = topic)}
          >
            <Plates row={row} lit={lit} />
            {row.layer?.kind === "attention" && <Fan frame={fan} sizes={model.sizes} />}
            {row.layer?.kind === "router" && <ExpertFan frame={fan} sizes={model.sizes} />}
            {marks.map((finding, at) => (
              <Mark
                key={finding.mark}
                finding={finding}
                y={levelOf(row) - 1 + 22 * (at - (marks.length - 1) / 2)}
                open={finding.topic.id === open}
              />
            ))}
          </g>
        );
      })}
    </Paper>
  );
}
