/** What lies between one plate and the next. Here `y` is the height above the plate. */

import { indexOfLargest, sum } from "../../../basics/arrays.ts";
import type { Frame } from "../../../widgets/diagram/paper.tsx";
import type { Lettering } from "./lettering.ts";

export interface Label extends Lettering {
  key: string;
}

/** The threads between the same two streams, from the top one down. */
export interface Bundle {
  from: number;
  to: number;
  /** Cross-attention comes after self-attention, and so lies above it. */
  late: boolean;
  strands: { key: string; width: number }[];
  /** Each in the forms that it can take, on one line or on more. The numbers come first. */
  labels: Label[][];
}

export interface Bead {
  key: string;
  x: number;
  size: number;
  label: Label;
}

export interface Band {
  height: number;
  strands: { key: string; width: number; lane: number; arrival: number }[];
  beads: (Bead & { y: number })[];
  labels: (Label & Frame)[];
  /** What a further label must keep clear of. */
  taken: Frame[];
}

/** How far a thread's curves reach along its run. */
export const bendOf = (from: number, to: number) => Math.min(44, Math.abs(to - from) / 2);
/** Just clear of the plate. */
export const FLOOR = 8;
const [STRAND_GAP, MARGIN] = [1.5, 8];

const beside = (a: Frame, b: Frame, margin = 0) =>
  a.x >= b.x + b.width + margin - 0.01 || b.x >= a.x + a.width + margin - 0.01;
export const collide = (a: Frame, b: Frame, margin = 0) =>
  !beside(a, b, margin) && a.y < b.y + b.height - 0.01 && b.y < a.y + a.height - 0.01;
const topOf = (frames: Frame[]) => Math.max(FLOOR, ...frames.map(({ y, height }) => y + height));
const between = (a: number, b: number, y: number, height: number): Frame => (
  { x: Math.min(a, b), width: Math.abs(a - b), y, height }
);

/** `streams` are the bright ones, which a label would rather not cover. */
export function bandOf(
  bundles: Bundle[],
  beads: Bead[],
  streams: number[],
  [left, right]: number[],
  air: number,
) {
  const [rise, gap] = [7 + 6 * air, 2.5 + 3 * air];
  const band: Band = { height: 0, strands: [], beads: [], labels: [], taken: [] };
  const runs: Frame[] = [];
  const risers = bundles.map(({ from, to }) =>
    between(
      from - Math.sign(to - from) * 3,
      from + Math.sign(to - from) * bendOf(from, to) / 3,
      0,
      0,
    )
  );

  /** The free place that is nearest to its owner, and adds least height. `tie` is its pull. */
  function put(forms: Label[], owner: Frame, wish: (width: number) => number, tie: number): void {
    const edges = [...band.taken, ...risers, ...streams.map((x) => between(x, x, 0, 0))];
    const top = topOf(band.taken);
    function costOf(frame: Frame): number {
      const { x, y, width, height } = frame;
      if (band.taken.some((each) => collide(frame, each, MARGIN))) return Infinity;
      const away = Math.max(0, owner.x - x - width - MARGIN, x - owner.x - owner.width - MARGIN);
      const above = Math.max(0, y - owner.y - owner.height);
      const covered = streams.filter((at) => at > x - 3 && at < x + width + 3);
      const cut = risers.filter((riser) => !beside(frame, riser) && y < (riser.height || Infinity));
      return Math.abs(x - wish(width)) / 8 + tie * away + (2 + tie) * above +
        (5 - 3 * air) * Math.max(0, y + height - top) + 20 * covered.length + 240 * cut.length;
    }
    const places = forms.flatMap((label) => {
      const { width, height } = label;
      const level = Math.max(FLOOR, owner.y + (owner.height - height) / 2);
      const ys = [level, ...band.taken.map(({ y, height }) => Math.max(level, y + height + 1))];
      const xs = [
        wish(width),
        ...edges.flatMap((each) => [each.x - MARGIN - width, each.x + each.width + MARGIN]),
      ]
        .map((x) => Math.max(left, Math.min(x, right - width)));
      return [...new Set(ys)].flatMap((y) =>
        [...new Set(xs)].map((x) => ({ label, frame: { x, y, width, height } }))
      );
    });
    const { label, frame } = places[indexOfLargest(places.map(({ frame }) => -costOf(frame)))];
    band.labels.push({ ...label, ...frame });
    band.taken.push(frame);
  }

  // A longer thread arches over a shorter one, so that they seldom cross.
  const span = ({ from, to }: Bundle) => Math.abs(to - from);
  for (
    const bundle of bundles.toSorted((a, b) =>
      +a.late - +b.late || Math.round(span(a) - span(b)) || b.to - a.to
    )
  ) {
    const { from, to, strands, labels } = bundle;
    const run = between(
      from,
      to,
      0,
      sum(strands.map(({ width }) => width + STRAND_GAP)) - STRAND_GAP,
    );
    run.y = topOf([...runs, ...band.labels].filter((each) => !beside(each, run, 2))) + gap;
    const [top, way] = [run.y + run.height, Math.sign(to - from)];
    let edge = top;
    for (const strand of strands) {
      band.strands.push({ ...strand, lane: edge - strand.width / 2, arrival: top + rise });
      edge -= strand.width + STRAND_GAP;
    }
    const riser = Object.assign(risers[bundles.indexOf(bundle)], { height: run.y });
    const reach = bendOf(from, to) / 2;
    runs.push(run);
    band.taken.push(run, riser, between(to, to - way * reach, top, rise - 1));
    const wish = (width: number) => way > 0 ? to - reach - MARGIN - width : to + reach + MARGIN;
    labels.forEach((forms, at) => put(forms, run, wish, at ? 0.4 : 2.5));
  }

  // An MLP works on what attention has brought, so its bead lies above the threads that arrive.
  for (const bead of beads) {
    const frame = between(bead.x - bead.size, bead.x + bead.size, 0, 2 * bead.size);
    frame.y = topOf(band.taken.filter((each) => !beside(each, frame))) + 1;
    band.beads.push({ ...bead, y: frame.y + bead.size });
    band.taken.push(frame);
    put([bead.label], frame, () => bead.x + bead.size + MARGIN, 2.5);
  }
  band.height = band.taken.length ? topOf(band.taken) + Math.max(0.5, 1 + 4 * air) : 0;
  return band;
}
