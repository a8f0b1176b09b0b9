/**
 * Where things stand in focus, in pixels from the stage's top left. All is then sheared, so that
 * plates climb to the right as they do in the 3D view.
 */

import { MathUtils } from "three";
import { sum } from "../../../basics/arrays.ts";
import { emsOf } from "../../../widgets/diagram/fit.ts";
import { spaceColumns } from "../plan/columns.ts";
import type { Size } from "../plan/layout.ts";
import { type Line, nameOf } from "../drawing/subject.ts";

const { clamp } = MathUtils;

/** A plate. `y` is the edge between its top, which is `depth` high, and its front. */
export interface Slab {
  x: number;
  y: number;
  width: number;
  depth: number;
  front: number;
}

export interface Room {
  /** The size of its words, which all else is measured in. */
  em: number;
  x: number;
  width: number;
  /** The highest that the left half may reach, under the locator, and that the rest may. */
  top: number;
  sky: number;
  bottom: number;
  /** How far a plate climbs for each pixel of its length, and its top leans for each of its depth. */
  slope: number;
  lean: number;
  /** The locator is one line, with no picture. */
  small: boolean;
}

const LOCATOR = { card: 138, line: 44, width: 380 };
/** The line at the foot, which says what the colours are. */
const KEY = 22;

export function roomFor({ width, height }: Size, flat: boolean): Room {
  const em = clamp(Math.min(width / 48, height / 17), Math.min(16, height / 15), 46);
  const small = width < 900 || height < 580;
  const x = flat ? Math.max(10, width * 0.02) : em * (small ? 1.6 : 3.2);
  const length = width - x - (flat ? x : x * 0.6);
  const rise = flat ? 0 : Math.min(length * 0.075, height * 0.14 - 14);
  const under = LOCATOR[small ? "line" : "card"] + rise * Math.min(1, LOCATOR.width / width);
  const top = Math.max(under, rise + 8);
  return {
    em,
    x,
    width: length,
    top,
    sky: width < 900 ? top : rise * 0.6 + em * 0.6,
    bottom: height - (rise < KEY ? KEY : em * 0.6),
    slope: rise / length,
    lean: flat ? 0 : 0.34,
    small,
  };
}

/** `count` plates at the foot, with fronts of `ems`: side by side, or one over another where the stage is tall. */
export function footSlabs(
  { em, x, width, top, bottom, small }: Room,
  count: number,
  ems: number,
): Slab[] {
  const stacked = count > 1 && width < count * 11 * em && bottom - top > (count * 3 + 8) * em;
  const [depth, front] = [em * (stacked ? 1.2 : small ? 1.6 : count > 1 ? 1.9 : 2.2), em * ems];
  const gap = em * (stacked ? 0.35 : 0.8);
  const pitch = (width + gap) / count;
  return Array.from({ length: count }, (_, slot) => (
    stacked
      ? { x, width, depth, front, y: bottom - front - (count - 1 - slot) * (depth + front + gap) }
      : { x: x + slot * pitch, width: pitch - gap, depth, front, y: bottom - front }
  ));
}

/** The ems that a plain column has. A gap is a share of that. */
const COLUMN = 3;
const LONGEST = 12;

/** The same tokens, each as wide as its word, and the size of type at which they fill `width`. */
export function spaced<L extends Line>(line: L, width: number, em: number) {
  const positions = line.columns.map(({ position }) => position);
  const widthOf = (at: number) => clamp(emsOf(nameOf(line, at)) + 0.7, 2.7, LONGEST) / COLUMN;
  const spans = spaceColumns(positions, line.tokens.length, widthOf);
  const ems = COLUMN * sum(positions.map(widthOf)) / sum(spans.columns.map((c) => c.to - c.from));
  return { line: { ...line, ...spans }, size: Math.min(em, width / ems) };
}

/** Where a place on a plate's top is. Both are shares: `back` is 0 at its front edge. */
export const onTop = (
  { x, y, width, depth }: Slab,
  { lean }: Room,
  along: number,
  back: number,
) => (
  { x: x + along * width - back * depth * lean, y: y - back * depth }
);

/** Of labels in their order of rank, those that meet no earlier one. */
export function apart<T extends { x: number; width: number }>(labels: T[]): T[] {
  const kept: T[] = [];
  for (const next of labels) {
    if (kept.every(({ x, width }) => Math.abs(x - next.x) >= (width + next.width) / 2)) {
      kept.push(next);
    }
  }
  return kept;
}
