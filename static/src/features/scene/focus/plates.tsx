/** The plates of the focus, with their cells and their words. */

import type { ComponentChildren, JSX } from "preact";
import { isMasked } from "../../../model/parts.ts";
import { emsOf, fitText } from "../../../widgets/diagram/fit.ts";
import { choose } from "../choose.ts";
import type { Hit } from "../drawing/pick.ts";
import { isOff, patchesOn, plateLive } from "../drawing/plates.ts";
import { type Paint, point } from "../drawing/shapes.ts";
import { columnOf, keysOf, type Line, lineOf, nameOf, type Recording } from "../drawing/subject.ts";
import { tokenTip } from "../drawing/tokens.ts";
import { ink, live, showTip } from "../flat/marks.tsx";
import { cellHit, Cells } from "../flat/plates.tsx";
import type { Member } from "./cast.ts";
import { inOneHead, type Phrase, type Staged } from "./figures.ts";
import { type Room, type Slab, spaced } from "./set.ts";

export const MEETING = 1.4;

/** A trace is read in the inspector, which is put away. */
const untraced = ({ choice, ...rest }: Partial<Hit>) => (
  { ...rest, choice: choice && { ...choice, cell: undefined } }
);

export const answering = (under: Partial<Hit>) => live(untraced(under));

/** When something's turn in the act comes, in seconds. */
export const cue = (seconds: number, more: Record<string, string | number> = {}) => (
  { "--cue": `${seconds.toFixed(2)}s`, ...more }
);

/** The keys that the followed token's query meets, and when: all within `MEETING` seconds. */
export function metKeys(recording: Recording) {
  const { mask, position } = recording;
  const seen = keysOf(recording).columns.filter((key) => !isMasked(mask, position, key.position));
  return seen.map((key, turn) => ({ ...key, seconds: MEETING * turn / seen.length }));
}

interface PlateProps {
  slab: Slab;
  room: Room;
  look?: string;
  /** What lies on its top, from the back left corner. */
  children?: ComponentChildren;
}

export function Plate({ slab, room: { lean }, look = "", children }: PlateProps) {
  const { x, y, width, depth, front } = slab;
  const back = lean * depth;
  return (
    <g class={`focus-plate ${look}`}>
      <path class="side" d={`M${x} ${y}v${front}l${-back} ${-depth}v${-front}z`} />
      <rect class="front" x={x} y={y} width={width} height={front} />
      <g transform={`matrix(1 0 ${lean} 1 ${x - back} ${y - depth})`}>
        <rect class="top" width={width} height={depth} />
        {children}
        <rect class="rim" width={width} height={depth} />
      </g>
    </g>
  );
}

type WordProps = { text: string; size: number; room?: number; paint?: Paint };

export function Word(
  { text: whole, size: wanted, room = Infinity, paint, ...rest }:
    & WordProps
    & Omit<JSX.IntrinsicElements["text"], keyof WordProps>,
) {
  const { text, size } = fitText(whole, wanted, room);
  const fill = paint === undefined ? undefined : ink(paint);
  return <text font-size={size.toFixed(1)} text-anchor="middle" fill={fill} {...rest}>{text}</text>;
}

interface SaidProps {
  phrase: Phrase;
  x: number;
  y: number;
  size: number;
  room: number;
}

/** Short of room, it keeps the name and the token alone. */
export function Said({ phrase: { name, words, token, paint }, x, y, size, room }: SaidProps) {
  const fitting = (text: string) => Math.min(size, room / (emsOf(name + text + token) + 0.4));
  const kept = fitting(words) < Math.min(size * 0.8, 13) ? "*" : words;
  const [before, after] = kept.split("*");
  return (
    <text class="focus-phrase" x={x} y={y} font-size={fitting(kept).toFixed(1)}>
      <tspan class="strong">{name}</tspan>
      <tspan dx="0.2em">{` ${before}`}</tspan>
      <tspan fill={ink(paint)}>{token}</tspan>
      {after}
    </text>
  );
}

interface WordsProps {
  slab: Slab;
  line: Line;
  size: number;
  /** The tokens that stand out. */
  paints: Map<number, Paint>;
  /** Whether a click follows a token. */
  follows: boolean;
  /** Each has its id under it. */
  ids?: boolean;
}

/** Each column's token, on a plate's front. */
export function Words({ slab, line, size, paints, follows, ids }: WordsProps) {
  const { x, y, width, front } = slab;
  const middle = (span: { from: number; to: number }) => (
    { x: x + (span.from + span.to) / 2 * width, y: y + front * (ids ? 0.32 : 0.5) }
  );
  return (
    <g>
      {line.columns.map(({ position, ...span }) => (
        <Word
          key={position}
          class={`focus-word ${paints.has(position) ? "strong" : ""}`}
          text={nameOf(line, position)}
          size={size}
          room={(span.to - span.from) * width - 2}
          paint={paints.get(position) ?? "text-3"}
          {...middle(span)}
          {...live({ choice: follows ? { position } : undefined, tip: tokenTip(line, position) })}
        />
      ))}
      {ids && line.columns.map(({ position, ...span }) => (
        <Word
          key={`id ${position}`}
          class="focus-id"
          text={`${line.tokens[position].id}`}
          size={size * 0.7}
          paint={paints.get(position) ?? "text-3"}
          x={middle(span).x}
          y={y + front * 0.76}
        />
      ))}
      {line.gaps.map((gap) => (
        <Word key={`to ${gap.last}`} text="//" size={size * 0.8} paint="text-3" {...middle(gap)} />
      ))}
    </g>
  );
}

/** The recording, with its columns as wide as their words on a plate of this width. */
export function respaced(recording: Recording, width: number, em: number): Recording {
  const other = recording.other && spaced(recording.other, width, em).line;
  return { ...spaced(recording, width, em).line, other };
}

interface ValuesProps {
  member: Member;
  subject: Staged;
  /** From the left of the plate's top. */
  from?: number;
  slab: Slab;
  em: number;
  /** The token whose column is outlined. */
  outlined?: { position: number; paint: Paint };
  /** The followed token's query meets each of its columns. */
  met?: boolean;
}

/** A plate's cells. They are the flat view's, enlarged. */
export function Values(
  { member: { layer, panel }, subject, from = 0, slab, em, outlined, met }: ValuesProps,
) {
  const { recording } = subject;
  const [rim, headed] = [em * 0.16, layer.kind === "heads"];
  const [width, depth] = [slab.width - from, slab.depth - 2 * rim];
  const field = { origin: point(from, 0, rim), across: point(width, 0), down: point(0, 0, depth) };
  const columns = lineOf(recording, layer).columns;
  const patches = patchesOn(field, depth, layer, panel, recording).map((whole) => {
    const patch = inOneHead(whole, panel.part, subject);
    const across = headed ? 1 : Math.max(1, Math.round(patch.across.x / em * 1.1));
    const rows = Math.max(1, Math.round(depth / em * (headed ? 3.4 : 2.4)));
    const count = patch.values.length * patch.step;
    const wide = Math.min(across, count);
    const grid = headed ? { columns: 1, rows: count } : patch.grid;
    return {
      ...patch,
      grid,
      pins: undefined,
      shown: { columns: Math.min(wide, grid.columns), rows: Math.min(rows, grid.rows) },
    };
  });
  const column = outlined && columnOf({ columns } as Line, outlined.position);
  const under = (event: MouseEvent) => untraced(cellHit(event, patches) ?? plateLive(layer, panel));
  return (
    <g
      data-part={panel.part.short}
      {...live(plateLive(layer, panel))}
      onPointerMove={(event) => showTip(event, under(event))}
      onClick={(event) => choose(under(event).choice!, event)}
    >
      <rect class="tray" x={from} y={rim} width={width} height={depth} />
      {(!isOff(layer, recording) || patches[0]?.own) && (
        <>
          <g class={column ? "focus-rest" : undefined}>
            <Cells patches={patches.filter(({ position }) => position !== column?.position)} />
          </g>
          <Cells patches={patches.filter(({ position }) => position === column?.position)} />
        </>
      )}
      {met && metKeys(recording).map(({ position, seconds, ...span }) => (
        <rect
          key={position}
          class="focus-meeting"
          x={from + span.from * width}
          width={(span.to - span.from) * width}
          height={slab.depth}
          style={cue(seconds)}
        />
      ))}
      {column && (
        <rect
          class="focus-outline"
          x={from + column.from * width}
          width={(column.to - column.from) * width}
          y={rim / 2}
          height={depth + rim}
          stroke={ink(outlined.paint)}
        />
      )}
    </g>
  );
}
