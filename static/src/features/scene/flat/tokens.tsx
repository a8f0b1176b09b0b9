/** The flat view's rows of words: the tiles, and the threads over their posts. */

import { upTo } from "../../../basics/arrays.ts";
import { sourceOf } from "../../../model/parts.ts";
import { Fan, Plate } from "../../../widgets/diagram/plate.tsx";
import { formatFixed } from "../drawing/figures.ts";
import type { Paint } from "../drawing/shapes.ts";
import { columnOf, keysOf, type Line, lineOf, type Looks, nameOf } from "../drawing/subject.ts";
import type { Link } from "../drawing/switched.ts";
import {
  figureOf,
  inkOf,
  pairOf,
  styleOf,
  threadLive,
  threadsToLabel,
  threadTo,
  tintOf,
} from "../drawing/threads.ts";
import { type Thread, threadsOf } from "../drawing/weighing.ts";
import { choiceOfToken, gapTip, tokenTip } from "../drawing/tokens.ts";
import type { Span } from "../plan/columns.ts";
import { options } from "../state.ts";
import { looks as hoveredLooks, subject } from "../subject.ts";
import { Cross, haloed, ink, live, Words } from "./marks.tsx";
import type { Frame, Row } from "./sheet.ts";

/** The strip at a row's foot that holds its words. */
export function footOf(row: Row, { from, to }: Span = { from: 0, to: 1 }): Frame {
  const height = Math.min(row.height, row.turned ? 52 : 22);
  const [x, width] = [row.x + from * row.width, (to - from) * row.width];
  return { x, y: row.y + row.height - height, width, height };
}

/** Cross-attention's queries have a strip of their own, over the threads. */
export const headOf = (row: Row): Row => ({ ...row, height: 22, turned: false });

interface NameProps {
  frame: Frame;
  turned: boolean;
  kind: string;
  paint: Paint;
  strong?: boolean;
  children: string;
}

export function Name({ frame: { x, y, width, height }, ...rest }: NameProps) {
  const room = rest.turned ? height - 6 : width - Math.min(6, width / 5);
  return (
    <Words x={x + width / 2} y={y + height / 2} anchor="middle" size={12} room={room} {...rest} />
  );
}

/** On the deck a tile is tinted by the weight that it gets in the selected head. */
export function Tiles(
  { row, looks, line = lineOf(looks, row.caption.layer) }: { row: Row; looks: Looks; line?: Line },
) {
  const { layer } = row.caption;
  const deck = layer.kind === "attention";
  const threads = deck && line === keysOf(looks) ? threadsOf(looks, "full") : [];
  const owner = deck && line !== looks
    ? { ...layer, aside: true, stack: sourceOf(subject.value!.model)?.name ?? null }
    : layer;
  return (
    <g>
      {line.columns.map(({ position, ...span }) => {
        const [frame, followed] = [
          footOf(row, span),
          line === looks && position === looks.position,
        ];
        const tint = tintOf(threadTo(position, threads, looks), looks, "tile");
        const choice = choiceOfToken(owner, position);
        return (
          <g key={position} class="flat-tile" {...live({ choice, tip: tokenTip(line, position) })}>
            <rect
              {...frame}
              rx="3"
              fill={ink(followed ? "brass" : tint)}
              stroke={ink("stage")}
              stroke-width="1.5"
            />
            <Name
              frame={frame}
              turned={row.turned}
              kind={deck ? "post" : "token"}
              paint={followed ? "shade" : "text"}
              strong={followed}
            >
              {nameOf(line, position)}
            </Name>
          </g>
        );
      })}
      {line.gaps.map((gap) => {
        const frame = footOf(row, gap);
        return (
          <g key={gap.first} {...live({ tip: gapTip(gap) })}>
            <rect {...frame} fill={ink("stage")} />
            <Words
              x={frame.x + frame.width / 2}
              y={frame.y + frame.height / 2}
              anchor="middle"
              kind="gap"
            >
              {"//"}
            </Words>
          </g>
        );
      })}
    </g>
  );
}

/** A thread's path, and its highest point. Both of its tokens must have columns. */
export function arcOf({ query, key, head }: Link, row: Row, looks: Looks) {
  const floor = footOf(row).y - 2;
  const [from, to] = [columnOf(keysOf(looks), key)!, columnOf(looks, query)!]
    .map(({ from, to }) => row.x + (from + to) / 2 * row.width);
  if (looks.cross) {
    // Each head lands a little apart, and bends at its own height.
    const lane = (head + 0.5) / looks.attention.shape[0] - 0.5;
    const [start, end, ceiling] = [from + lane * 14, to + lane * 14, row.y + 24];
    const bend = (floor + ceiling) / 2 + lane * (floor - ceiling) * 0.5;
    return {
      path: `M${start} ${floor}C${start} ${bend} ${end} ${bend} ${end} ${ceiling}`,
      top: { x: (start + end) / 2, y: (floor + ceiling) / 8 + bend * 0.75 },
    };
  }
  const reach = to !== from ? Math.abs((to - from) / row.width) ** 0.62 : 0.24;
  const height = (floor - row.y) * reach * (0.45 + 0.55 * (head + 0.5) / looks.attention.shape[0]);
  // A cubic curve rises three quarters of the way to its handles.
  const rise = height / 0.75;
  const lean = to !== from ? (to - from) * 0.16 : -rise * 0.5;
  const [left, right, top] = [from + lean, to - lean, floor - rise].map((at) => at.toFixed(1));
  return {
    path: `M${from.toFixed(1)} ${floor}C${left} ${top} ${right} ${top} ${to.toFixed(1)} ${floor}`,
    top: { x: (from + to) / 2, y: floor - height },
  };
}

/** The followed token's weight on each token, in each head. */
function Weights({ row, looks }: { row: Row; looks: Looks }) {
  const { shape: [heads, keys], values } = looks.attention;
  const weights = keysOf(looks).columns.flatMap(({ position, ...span }) => {
    const { x, y, width } = footOf(row, span);
    return upTo(heads).map((head) => (
      <Words
        key={`${head} ${position}`}
        kind="weight"
        x={x + width / 2 - 12}
        y={y - 9 - 13 * (heads - 1 - head)}
        anchor="end"
        paint={head}
        room={width / 2}
      >
        {formatFixed(values[head * keys + position], 3)}
      </Words>
    ));
  });
  return <g {...haloed()}>{weights}</g>;
}

export function Threads({ row }: { row: Row }) {
  const looks = hoveredLooks.value!;
  const [{ firstToken }, { dim }] = [options.value, row.caption.layer];
  const threads = threadsOf(looks, firstToken);
  const rank = ({ query, head }: Thread) => Number(query === looks.position && head === looks.head);
  const tensor = row.caption.layer.panels[0].part.name;
  const labelled = dim ? [] : threadsToLabel(threads, looks);
  const strongest = labelled.find(({ head }) => head === looks.head) ?? labelled[0];
  const level = row.y + (looks.cross ? 36 : 7);
  return (
    <g>
      <g fill="none" stroke-linecap="round">
        {threads.toSorted((a, b) => rank(a) - rank(b)).map((thread) => {
          const { width, paint, broken } = styleOf(thread, looks, firstToken, dim);
          const [id, d] = [
            `${thread.head},${thread.query},${thread.key}`,
            arcOf(thread, row, looks).path,
          ];
          return (
            <g key={id} {...live(threadLive(thread, looks, tensor))}>
              <path d={d} stroke-width={width + 3} pointer-events="stroke" />
              <path
                class="flat-thread"
                data-index={id}
                d={d}
                stroke={ink(paint)}
                stroke-width={width.toFixed(2)}
                {...broken && { "stroke-dasharray": "5 5", "stroke-linecap": "butt" as const }}
              />
            </g>
          );
        })}
      </g>
      {threads.filter(({ cut }) => cut).map((thread, key) => (
        <g key={key} {...live(threadLive(thread, looks, tensor))}>
          <Cross {...arcOf(thread, row, looks).top} />
        </g>
      ))}
      {strongest && (
        <g {...haloed()}>
          <Words x={row.x} y={level} kind="pair" paint="text-2">
            {pairOf(strongest, looks)}
          </Words>
          <Words x={row.x} y={level + 14} kind="thread" paint={inkOf(strongest, looks)} strong>
            {`head ${strongest.head}: ${figureOf(strongest, looks)}`}
          </Words>
        </g>
      )}
      {row.caption.layer.printed && !dim && <Weights row={row} looks={looks} />}
      {looks.cross && <Tiles row={headOf(row)} looks={looks} />}
      <Tiles row={row} looks={looks} line={keysOf(looks)} />
    </g>
  );
}

/** A blueprint's query heads, each over the key/value head that it reads. */
export function Heads({ row, sizes }: { row: Row; sizes: Record<string, number> }) {
  const frame = { ...row, y: row.y + 10, height: footOf(row).y - row.y - 20 };
  const onHead = (head: number, shared: number) =>
    live({ tip: { title: `Head ${head}`, note: `Reads key/value head ${shared}` } });
  return <Fan frame={frame} sizes={sizes} onHead={onHead} />;
}

/** A plain strip with a few words on it. */
export function Strip({ row, children }: { row: Row; children: string }) {
  const [frame, { layer, choice }] = [footOf(row), row.caption];
  return (
    <g {...live({ choice })}>
      <Plate frame={frame} fill="stage" dashed={!!layer.blocks} />
      <Name frame={frame} turned={false} kind="caption" paint="text-3">{children}</Name>
    </g>
  );
}
