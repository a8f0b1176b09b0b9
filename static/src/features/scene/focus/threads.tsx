/** The posts of attention's deck, and a thread between two of them. */

import { diverging, toHex } from "../../../basics/colour.ts";
import type { Paint, Patch } from "../drawing/shapes.ts";
import { Cross, ink } from "../flat/marks.tsx";
import type { Point } from "../plan/camera.ts";
import { cue, MEETING } from "./plates.tsx";

/** When the threads grow, and when the values set out along them, in seconds. */
export const [THREADS, VALUES] = [MEETING + 0.1, MEETING + 1];
/** In ems. */
export const POST = 0.8;
/** Of a value's channels, so many flow along its thread. */
const BEADS = 6;
/** The rings of a bright thread's glow, in ems beyond its own thickness. */
const GLOW = [1.1, 0.85, 0.6, 0.4, 0.2];

export interface Way {
  from: Point;
  to: Point;
  height: number;
}

/** From the key's post to the query's, or a loop where they are the same. */
export function arc({ from, to, height }: Way): string {
  const [span, lift] = [to.x - from.x, height * 4 / 3];
  const reach = span ? span * 0.22 : -height * 0.8;
  return `M${from.x} ${from.y}c${reach} ${-lift} ${span - reach} ${-lift} ${span} 0`;
}

interface ArcProps {
  way: Way;
  weight: number;
  paint: Paint;
  em: number;
  look: "bright" | "faint" | "idle" | "cut";
  /** The key's value, which flows along it. */
  value?: Patch;
}

export function Arc({ way, weight, paint, em, look, value }: ArcProps) {
  const broken = look === "idle" || look === "cut";
  const thick = em * (broken ? 0.1 : 0.03 + weight / (1 + weight ** 2 / 2));
  const path = { d: arc(way), pathLength: 1, stroke: ink(paint) };
  return (
    <>
      <g class={`focus-thread ${broken ? "broken" : look}`} style={cue(THREADS)}>
        {look === "bright" &&
          GLOW.map((ems) => (
            <path key={ems} class="halo" {...path} stroke-width={thick + ems * em} />
          ))}
        <path {...path} stroke-width={thick} />
        {look === "bright" && <path class="core" {...path} stroke-width={thick * 0.16} />}
      </g>
      {value && !broken && [...value.values.subarray(0, BEADS)].map((channel, at) => (
        <path
          key={at}
          class="focus-bead"
          {...path}
          stroke={toHex(diverging(channel, value.range / 3))}
          stroke-width={thick + em * 0.25}
          style={cue(VALUES + at * 0.13)}
        />
      ))}
      {look === "cut" && <Cross x={(way.from.x + way.to.x) / 2} y={way.to.y - way.height} />}
    </>
  );
}

interface PostProps {
  /** Its head. */
  at: Point;
  /** In ems. */
  radius: number;
  em: number;
  paint: Paint;
  /** The values arrive here. */
  receives?: boolean;
}

export function Post({ at: { x, y }, radius, em, paint, receives }: PostProps) {
  return (
    <g class="focus-post">
      <ellipse cx={x} cy={y + em * POST} rx={em * 0.34} ry={em * 0.13} />
      <rect x={x - em * 0.06} y={y} width={em * 0.12} height={em * POST} />
      <g class={receives ? "receives" : undefined} style={cue(VALUES + 1)}>
        <circle cx={x} cy={y} r={radius * em} fill={ink(paint)} />
        <circle cx={x} cy={y} r={radius * em} fill="url(#focus-ball)" />
      </g>
    </g>
  );
}
