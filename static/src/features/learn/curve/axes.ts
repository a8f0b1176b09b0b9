/** From steps and losses to the chart's pixels. */

import { greatest } from "../../../basics/arrays.ts";
import { formatCompact } from "../../../basics/numbers.ts";
import { type Point, type Size, spelled } from "../drawing/decks.ts";

/** A loss is `null` where it is NaN. */
export type Series = [step: number, loss: number | null][];

export interface Axes extends Size {
  steps: number;
  /** The loss at the top. */
  ceiling: number;
}

/** A run that has blown up would flatten all the others, so this many blind guesses is the top. */
const MOST_GUESSES = 2.5;

export function axesFor(size: Size, steps: number, blind: number, all: Series[]): Axes {
  const most = greatest(all.flat().map(([, loss]) => loss ?? 0));
  return { ...size, steps, ceiling: Math.min(Math.max(most, blind * 1.08), blind * MOST_GUESSES) };
}

export const placeOf = ({ width, height, steps, ceiling }: Axes, step: number, loss = 0): Point => (
  { x: width * step / steps, y: height * (1 - Math.min(loss / ceiling, 1)) }
);

/** It stops at the first NaN. */
export function lineOf(axes: Axes, series: Series): string {
  const broken = series.findIndex(([, loss]) => loss === null);
  return series.slice(0, broken < 0 ? undefined : broken)
    .map(([step, loss], at) => (at ? "L" : "M") + spelled(placeOf(axes, step, loss!))).join("");
}

/** From a point, up or down to a level and along it, with a rounded corner. */
export function leaderOf(from: Point, to: Point): string {
  const turn = Math.min(5, Math.abs(to.x - from.x), Math.abs(to.y - from.y));
  const [across, down] = [to.x - from.x, to.y - from.y].map((way) => Math.sign(way) * turn);
  return `M${spelled(from)}V${to.y - down}q0 ${down} ${across} ${down}H${to.x}`;
}

export const nats = (loss: number) =>
  loss < 1000 ? loss.toFixed(2) : loss < 1e15 ? formatCompact(loss) : loss.toExponential(1);
