/** The marks' outlines, as SVG paths. */

import { bendOf } from "./band.ts";
import type { Strand } from "./layout.ts";

function turns({ from, to, start, lane }: Strand) {
  const [way, bend] = [Math.sign(to - from), bendOf(from, to)];
  return { way, first: from + way * bend, last: to - way * bend, knee: Math.min(start, lane + 38) };
}

export function course(strand: Strand): string {
  const { from, to, start, lane, arrival } = strand;
  const { first, last, knee } = turns(strand);
  return `M${from} ${start}V${knee}Q${from} ${lane} ${first} ${lane}H${last}Q${to} ${lane} ${to} ${arrival}`;
}

/** The level stretch, between the curves. */
export function straight(strand: Strand): string {
  const { first, last } = turns(strand);
  return `M${first} ${strand.lane}H${last}`;
}

/** As wide as its effect along the run, and thin where it leaves one stream and joins the other. */
export function ribbon(strand: Strand): string {
  const { from, to, start, lane, arrival, width } = strand;
  const { way, first, last, knee } = turns(strand);
  const [top, bottom, tip] = [lane - width / 2, lane + width / 2, way * Math.min(width / 2, 1)];
  return `M${from - tip} ${start}V${knee}Q${from - tip} ${top} ${first} ${top}H${last}` +
    `Q${to - tip} ${top} ${to - tip} ${arrival}H${to + tip}Q${
      to + tip
    } ${bottom} ${last} ${bottom}` +
    `H${first}Q${from + tip} ${bottom} ${from + tip} ${knee}V${start}Z`;
}

/** A plate's top, or a stretch of it, as seen from a little above and to the left. */
export function slanted(left: number, right: number, y: number, thickness: number): string {
  const lean = thickness * 0.6;
  return `M${left - lean} ${y - thickness / 2}H${right - lean}l${2 * lean} ${thickness}H${
    left + lean
  }Z`;
}

/** A box's three faces, within this frame. */
export function faces(x: number, y: number, width: number, height: number, depth: number) {
  const [across, down] = [width - depth, height - depth];
  return {
    top: `M${x} ${y}h${across}l${depth} ${depth}h${-across}Z`,
    side: `M${x} ${y}l${depth} ${depth}v${down}l${-depth} ${-depth}Z`,
    front: `M${x + depth} ${y + depth}h${across}v${down}h${-across}Z`,
  };
}

export const diamond = (x: number, y: number, size: number) =>
  `M${x - size} ${y}L${x} ${y - size}L${x + size} ${y}L${x} ${y + size}Z`;
