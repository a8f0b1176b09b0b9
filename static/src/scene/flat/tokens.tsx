/** The flat view's rows of words: the tiles, the threads over their posts, and the bars. */

import type { Spec } from "../../api/types.ts";
import { hintsFor } from "../choose.ts";
import { barOf, barValues } from "../drawing/bars.ts";
import type { Paint } from "../drawing/shapes.ts";
import { type Looks, nameOf, type Recording } from "../drawing/subject.ts";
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
import { gapTip, tokenTip } from "../drawing/tokens.ts";
import { options } from "../state.ts";
import { looks as hoveredLooks } from "../subject.ts";
import { Cross, ink, live, pressable, Words } from "./marks.tsx";
import type { Frame, Row } from "./sheet.ts";

type Span = { from: number; to: number };

/** The strip at a row's foot that holds its words. */
export function footOf(row: Row, { from, to }: Span = { from: 0, to: 1 }): Frame {
  const height = Math.min(row.height, row.turned ? 52 : 22);
  const [x, width] = [row.x + from * row.width, (to - from) * row.width];
  return { x, y: row.y + row.height - height, width, height };
}

interface NameProps {
  frame: Frame;
  turned: boolean;
  kind: string;
  paint: Paint;
  strong?: boolean;
  children: string;
}

function Name({ frame: { x, y, width, height }, ...rest }: NameProps) {
  const room = rest.turned ? height - 6 : width - Math.min(6, width / 5);
  return (
    <Words x={x + width / 2} y={y + height / 2} anchor="middle" size={12} room={room} {...rest} />
  );
}

/** On the deck a tile is tinted by the weight that it gets in the selected head. */
export function Tiles({ row, looks }: { row: Row; looks: Looks }) {
  const deck = row.caption.layer.kind === "attention";
  const threads = deck ? threadsOf(looks, "full") : [];
  return (
    <g>
      {looks.columns.map(({ position, ...span }) => {
        const [frame, followed] = [footOf(row, span), position === looks.position];
        const tint = tintOf(threadTo(position, threads, looks), looks, "tile");
        const choice = { position, part: deck ? undefined : "embed" };
        return (
          <g key={position} class="flat-tile" {...live({ choice, tip: tokenTip(looks, position) })}>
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
              {nameOf(looks, position)}
            </Name>
          </g>
        );
      })}
      {looks.gaps.map((gap) => {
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
  const [from, to] = [key, query].map((token) => {
    const { from, to } = looks.columns.find(({ position }) => position === token)!;
    return row.x + (from + to) / 2 * row.width;
  });
  const reach = to > from ? ((to - from) / row.width) ** 0.62 : 0.24;
  const height = (floor - row.y) * reach * (0.45 + 0.55 * (head + 0.5) / looks.attention.shape[0]);
  // A cubic curve rises three quarters of the way to its handles.
  const rise = height / 0.75;
  const lean = to > from ? (to - from) * 0.16 : -rise * 0.5;
  const [left, right, top] = [from + lean, to - lean, floor - rise].map((at) => at.toFixed(1));
  return {
    path: `M${from.toFixed(1)} ${floor}C${left} ${top} ${right} ${top} ${to.toFixed(1)} ${floor}`,
    top: { x: (from + to) / 2, y: floor - height },
  };
}

export function Threads({ row }: { row: Row }) {
  const looks = hoveredLooks.value!;
  const [{ firstToken }, { dim }] = [options.value, row.caption.layer];
  const threads = threadsOf(looks, firstToken);
  const rank = ({ query, head }: Thread) => Number(query === looks.position && head === looks.head);
  const tensor = row.caption.layer.panels[0].part.name;
  const labelled = dim ? [] : threadsToLabel(threads, looks);
  const strongest = labelled.find(({ head }) => head === looks.head) ?? labelled[0];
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
        <g stroke={ink("stage")} stroke-width="3" stroke-linejoin="round" paint-order="stroke">
          <Words x={row.x} y={row.y + 7} kind="pair" paint="text-2">
            {pairOf(strongest, looks)}
          </Words>
          <Words x={row.x} y={row.y + 21} kind="thread" paint={inkOf(strongest, looks)} strong>
            {`head ${strongest.head}: ${figureOf(strongest, looks)}`}
          </Words>
        </g>
      )}
      <Tiles row={row} looks={looks} />
    </g>
  );
}

/** A blueprint's query heads, each over the key/value head that it reads. */
export function Heads({ row, spec: { heads, kv_heads } }: { row: Row; spec: Spec }) {
  const [group, pitch] = [heads / kv_heads, row.width / kv_heads];
  const [top, floor] = [row.y + 6, footOf(row).y];
  const lines = Array.from({ length: heads }, (_, head) => {
    const shared = Math.floor(head / group);
    const from = row.x + (shared + 0.5 + ((head % group + 0.5) / group - 0.5) * 0.86) * pitch;
    const d = `M${from} ${top}V${(top + floor) / 2}L${row.x + (shared + 0.5) * pitch} ${floor}`;
    const tip = { title: `Head ${head}`, note: `Reads key/value head ${shared}` };
    return <path key={head} class="flat-head" d={d} stroke={ink(head)} {...live({ tip })} />;
  });
  return <g fill="none" stroke-width={heads > 48 ? 1 : 1.8}>{lines}</g>;
}

/** A plain strip with a few words on it. */
export function Strip({ row, children }: { row: Row; children: string }) {
  const [frame, { layer, choice }] = [footOf(row), row.caption];
  return (
    <g {...live({ choice })}>
      <rect
        {...frame}
        rx="3"
        fill={ink("stage")}
        stroke={ink("plate-edge")}
        stroke-dasharray={layer.blocks && "3 3"}
      />
      <Name frame={frame} turned={false} kind="caption" paint="text-3">{children}</Name>
    </g>
  );
}

export function Bars({ row, recording }: { row: Row; recording: Recording }) {
  const { histogram } = options.value;
  const values = barValues(recording.top, histogram);
  const bars = values.map((value, rank) => {
    const { word, figure, paint, live: answers } = barOf(rank, recording, histogram);
    const foot = footOf(row, { from: rank / values.length, to: (rank + 1) / values.length });
    const tall = 1 + (foot.y - row.y - 14) * value / (Math.max(...values) || 1);
    return (
      <g
        key={rank}
        class="flat-bar"
        aria-description={hintsFor(answers.choice)[0]}
        {...pressable(answers.choice)}
        {...live(answers)}
      >
        <rect {...foot} y={row.y} height={row.height} fill={ink("stage")} />
        <rect
          x={foot.x + foot.width * 0.2}
          y={foot.y - tall}
          width={foot.width * 0.6}
          height={tall}
          fill={ink(paint ?? (rank ? "bar" : "lead"))}
        />
        <Words
          x={foot.x + foot.width / 2}
          y={foot.y - tall - 7}
          anchor="middle"
          kind="bar"
          room={foot.width - 1}
          paint="text-2"
        >
          {figure}
        </Words>
        <Name frame={foot} turned={row.turned} kind="candidate" paint="text" strong={!rank}>
          {word}
        </Name>
      </g>
    );
  });
  return <g>{bars}</g>;
}
