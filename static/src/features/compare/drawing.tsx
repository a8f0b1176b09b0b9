/** A model as a line drawing: the stream on the left, and a plate for each part. */

import type { ModelDescription } from "../../api/types.ts";
import { sum, upTo } from "../../basics/arrays.ts";
import { headColour } from "../../basics/colour.ts";
import { counted, formatCount } from "../../basics/numbers.ts";
import { type Anatomy, anatomyOf } from "../../model/roles/designs/anatomy.ts";
import { type Plate, type Row, rowsOf } from "./rows.ts";
import type { Finding, Topic } from "../../model/roles/designs/topics.ts";

const WIDTH = 360;
/** Above the top row. */
const MARGIN = 21;
const [PIPE, LEFT, RIGHT] = [40, 76, 312];
/** A plate's front face, the depth of its top face, and the space between plates. */
const [FACE, DEPTH, GAP] = [23, 5, 12];
const FAN = 46;

type Placed = Row & { top: number; height: number; middle: number; right: number };

function stack(rows: Row[]): Placed[] {
  const heightOf = ({ id }: Row) => FACE + (id === "heads" ? FAN : 0);
  const projections = spread(rows.find(({ id }) => id === "qkv")!.plates);
  let top = MARGIN + sum(rows.map((row) => (row.gap ?? GAP) + heightOf(row)));
  return rows.map((row) => {
    const height = heightOf(row);
    top -= (row.gap ?? GAP) + height;
    const right = row.across ? projections[row.across - 1].right : RIGHT;
    return { ...row, top, height, middle: top + height / 2, right };
  });
}

function spread(plates: Plate[], end = RIGHT, start = LEFT) {
  const between = 9;
  const room = end - start - between * (plates.length - 1);
  const unit = room / sum(plates.map(({ share = 1 }) => share));
  let right = start - between;
  return plates.map((plate) => {
    const left = right + between;
    right = left + unit * (plate.share ?? 1);
    return { ...plate, left, right };
  });
}

/** Each query head, joined to the key/value head that it reads. */
function Fan({ anatomy: { heads, kvHeads }, top }: { anatomy: Anatomy; top: number }) {
  const [from, span] = [LEFT + 34, RIGHT - LEFT - 42];
  const at = (index: number, count: number) => from + (index + 0.5) * span / count;
  const [upper, lower] = [top + FACE + 8, top + FACE + FAN - 11];
  const radius = (count: number) => Math.min(4, 0.4 * span / count);
  return (
    <g class="fan">
      <text x={LEFT + 9} y={upper}>Q</text>
      <text x={LEFT + 9} y={lower}>K,V</text>
      {upTo(heads).map((head) => (
        <g key={head} class="query" style={{ color: headColour(head, heads) }}>
          <path
            d={`M${at(head, heads)} ${upper}L${
              at(Math.floor(head * kvHeads / heads), kvHeads)
            } ${lower}`}
            style={{ strokeWidth: Math.min(1.4, radius(heads)) }}
          />
          <circle cx={at(head, heads)} cy={upper} r={radius(heads)} />
        </g>
      ))}
      {upTo(kvHeads).map((head) => (
        <rect
          key={head}
          x={at(head, kvHeads) - radius(kvHeads)}
          y={lower - 4}
          width={2 * radius(kvHeads)}
          height={8}
        />
      ))}
    </g>
  );
}

function Plates({ row: { plates, top, height, absent, stream, right: end } }: { row: Placed }) {
  const line = top + FACE / 2;
  if (plates.length === 0) {
    return (
      <g class="absent">
        <rect x={LEFT} y={top} width={end - LEFT} height={height} rx={2} />
        <text x={LEFT + 9} y={line}>{absent}</text>
      </g>
    );
  }
  const start = stream === "rescales" ? PIPE - 9 : LEFT;
  return spread(plates, end, start).map(({ name, size, bias, left, right }) => {
    const cramped = right - left < 70;
    return (
      <g key={name}>
        <path
          class="side"
          d={`M${right} ${top}l${DEPTH} ${-DEPTH}v${height}l${-DEPTH} ${DEPTH}z`}
        />
        <path
          class="top"
          d={`M${left} ${top}l${DEPTH} ${-DEPTH}H${right + DEPTH}L${right} ${top}z`}
        />
        <rect class="front" x={left} y={top} width={right - left} height={height} />
        <text class="name" x={left + (cramped ? 6 : 9)} y={line}>{name}</text>
        <text class="size" x={right - (cramped ? 5 : 8)} y={line}>
          {size}
          {bias && (cramped ? "+b" : " +b")}
        </text>
      </g>
    );
  });
}

function Stream({ rows: all, width }: { rows: Placed[]; width: number }) {
  const rows = all.filter((row) => row.plates.length > 0);
  const level = (stream: Row["stream"]) => rows.find((row) => row.stream === stream)!.middle;
  const [start, end] = [level("starts"), level("ends")];
  const pipe = `M${LEFT} ${start}H${PIPE + 14}q-14 0 -14 -14V${end + 14}q0 -14 14 -14H${LEFT}`;
  return (
    <g class="stream">
      <path class="pipe" d={pipe} />
      <path class="bore" d={pipe} />
      <text transform={`translate(${PIPE - 18} ${start - 74}) rotate(-90)`}>
        Residual stream, {formatCount(width)} wide
      </text>
      {rows.map(({ id, stream, middle }) => (
        <g key={id} transform={`translate(${PIPE} ${middle})`}>
          {stream === "reads" && <path d={`M4 0H${LEFT - PIPE - 2}m-6 -4l6 4l-6 4`} />}
          {stream === "reads early" && (
            <g class="bypass">
              <path class="clear" d={`M22 ${level("reads") - middle - 6}V8`} />
              <path
                d={`M22 ${level("reads") - middle}V6q0 -6 6 -6H${LEFT - PIPE - 2}m-6 -4l6 4l-6 4`}
              />
              <circle cx={22} cy={level("reads") - middle} r={1.8} />
            </g>
          )}
          {stream === "adds" && (
            <>
              <path d={`M${LEFT - PIPE} 0H11m6 -4l-6 4l6 4`} />
              <circle r={9} />
              <path class="plus" d="M-4.5 0h9M0 -4.5v9" />
            </>
          )}
        </g>
      ))}
    </g>
  );
}

/** The stems from each row up to the next, where that does not go through the stream. */
function stems(rows: Placed[]): string {
  const present = rows.filter((row) => row.plates.length > 0 && !row.across);
  return present.slice(1).flatMap((row, index) => {
    const under = present[index];
    if (["starts", "adds", "rescales"].includes(under.stream!)) return [];
    const { plates } = row.plates.length > under.plates.length ? row : under;
    return spread(plates).map(({ left, right }) =>
      `M${(left + right) / 2} ${under.top}V${row.top + row.height}`
    );
  }).join("");
}

interface Props {
  model: ModelDescription;
  beside: ModelDescription[];
  findings: Finding[];
  open: Topic["id"];
  onOpen(topic: Topic["id"]): void;
}

export function BlockDrawing({ model, beside, findings, open, onOpen }: Props) {
  const anatomy = anatomyOf(model);
  const rows = stack(rowsOf(model, beside));
  const row = (id: string) => rows.find((row) => row.id === id)!;
  const [first, last] = [rows[2], rows.at(-3)!];
  const [blockTop, blockBottom] = [last.top - 15, first.top + FACE + 10];
  const summary = rows.flatMap(({ plates }) => plates.map(({ name }) => name)).join(", ");
  return (
    <svg
      class="block-drawing"
      viewBox={`0 0 ${WIDTH} ${rows[0].top + FACE + GAP}`}
      preserveAspectRatio="xMidYMin"
      role="img"
      aria-label={`${model.name}, from input to output: ${summary}`}
      data-open={open}
    >
      <g class="repeat">
        <rect x={6} y={blockTop} width={RIGHT + 32} height={blockBottom - blockTop} rx={8} />
        <text transform={`translate(${PIPE - 20} ${blockTop + 10}) rotate(-90)`}>
          {counted(model.spec.blocks, model.spec.encoder_blocks ? "decoder block" : "block")}
        </text>
      </g>
      <Stream rows={rows} width={model.spec.width} />
      <path class="stems" d={stems(rows)} />
      {anatomy.tied && (
        <path
          class="tie"
          d={`M${RIGHT} ${row("embed").middle}H${WIDTH - 4}V${row("logits").middle}H${RIGHT}`}
        />
      )}
      {rows.map((row) => {
        const marks = findings.filter(({ topic, mark }) => mark && row.marks?.includes(topic.id));
        return (
          <g
            key={row.id}
            class="row"
            data-row={row.id}
            data-topic={row.topic}
            data-lit={row.topic === open || row.marks?.includes(open) ||
              (open === "biases" && row.plates.some(({ bias }) => bias !== undefined))}
            onClick={() => row.topic && onOpen(row.topic)}
          >
            <Plates row={row} />
            {row.id === "heads" && <Fan anatomy={anatomy} top={row.top} />}
            {marks.map(({ topic, mark }, at) => (
              <g
                key={mark}
                class="mark"
                data-open={topic.id === open}
                transform={`translate(${RIGHT + 20} ${
                  row.middle - 1 + 22 * (at - (marks.length - 1) / 2)
                })`}
                onClick={(event) => {
                  event.stopPropagation();
                  onOpen(topic.id);
                }}
              >
                <circle r={9.5} />
                <text>{mark}</text>
              </g>
            ))}
          </g>
        );
      })}
    </svg>
  );
}
