/** The vocabulary of a drawing: plain data, which knows nothing of how it is rendered. */

import { type Box3, Vector3 } from "three";
import type { Cell } from "../../../model/cells.ts";
import type { Stack } from "../../../model/parts.ts";
import type { Span } from "../plan/columns.ts";
import type { Rows } from "./subject.ts";
import type { Link } from "./switched.ts";

/** A design token's name without its dashes, or a head's number. */
export type Ink = string | number;
/** One ink, or a share of the way from one to another. */
export type Paint = Ink | [from: Ink, to: Ink, share: number];

/** What a click selects. */
export interface Choice {
  part?: string;
  /** The other tower, which it opens. `position` then counts there. */
  tower?: Stack;
  position?: number;
  head?: number;
  expert?: number;
  block?: number;
  /** The id of a token to write next. */
  next?: number;
  /** That token's text. */
  word?: string;
  /** What can be traced. */
  cell?: Cell;
  /** What can be cut, or mended if it is cut. */
  thread?: Link & { cut: boolean };
}

/** What a hover says. */
export interface Tip {
  title: string;
  /** The value, its index as Python would take it, and what it is without the edits. */
  reading?: { index: string; value: number; before?: number };
  /** Where the cell shows a gradient: its number and name, which stand over the value. */
  slope?: { title: string; drawn: number; gradient?: number };
  note?: string;
}

export interface Interactive {
  choice?: Choice;
  tip?: Tip;
}

export type Finish = "plate" | "ghost" | "line" | "brass" | "bar" | "lead";

export interface Solid extends Interactive {
  box: Box3;
  /** Of its corners, seen from above. */
  radius: number;
  finish: Finish;
  /** Its colour, in place of the finish's. */
  paint?: Paint;
  selected?: boolean;
  /** It floats, and casts a soft shadow. */
  floating?: boolean;
}

/** A rectangle from its corner `origin`. */
export interface Sheet {
  origin: Vector3;
  across: Vector3;
  down: Vector3;
}

interface Tint extends Sheet {
  paint: Paint;
}

export interface Grid {
  columns: number;
  rows: number;
}

/** One token's row of one tensor, laid out in reading order. */
export interface Patch extends Sheet, Rows {
  tensor: string;
  part: string;
  role: string;
  /** What a click on it selects, where that is more than `part`. */
  choice?: Choice;
  position: number;
  /** Set where `position` is a key's: the token that looks at it. */
  query?: number;
  /** Set where it is one chosen expert's part of the row: that expert's place among the chosen. */
  slot?: number;
  /** Its numbers are printed wherever they fit. */
  printed?: boolean;
  title: string;
  /** The tensor's axes after the token's. */
  shape: number[];
  /** Its width and depth when fully apart. The sampling follows these, so it holds still. */
  size: [number, number];
  /** The grid that holds every value. */
  grid: Grid;
  /** The grid that is drawn, where that does not follow the camera. */
  shown?: Grid;
  /** It stands back, for a trace. */
  dim?: boolean;
  /**
   * Cells of `least` or more stand up as pins: this high at most, for a value of `full` or more.
   * With `activeOnly`, those below zero lie flat.
   */
  pins?: { height: number; least: number; full: number; activeOnly: boolean };
}

export interface Stroke extends Interactive {
  points: Vector3[];
  /** In pixels. 0 is a hairline. */
  width: number;
  /** Edged with the colour of the stage, which parts it from what it crosses. */
  cased?: boolean;
  /** Every other segment is left out. */
  broken?: boolean;
  paint: Paint;
}

export interface Rod extends Interactive {
  /** Two points, or three for a bend round the middle one. */
  points: Vector3[];
  radius: number;
  endRadius?: number;
  paint: Paint;
}

interface Ball extends Interactive {
  centre: Vector3;
  radius: number;
  paint: Paint;
}

export interface Label {
  at: Vector3;
  text: string;
  /** Its classes in the stylesheet, the first of which says what it labels. */
  style: string;
  size?: number;
  /** Sheared along the tokens, or running up the pipe. */
  lie?: "face" | "upright";
  /** The length that it must fit, in units. */
  room?: number;
  /** In pixels, from `at`. */
  shift?: [number, number];
  anchor?: "start" | "end";
  /** Left out where it would lie over a plate. */
  shy?: boolean;
  colour?: Ink;
  /** Follows `text`, in the colour of plain text. */
  figure?: string;
  /** This point is marked, and a leader runs to it if it is near. */
  points?: Vector3;
}

export interface Mark extends Interactive {
  at: Vector3;
  sign: "plus" | "join" | "read" | "add" | "up" | "cut";
}

/** The path of the sign for what is cut or switched off. */
export const CROSS = "M-2.6-2.6L2.6 2.6M-2.6 2.6L2.6-2.6";

export interface Drawing {
  solids: Solid[];
  tints: Tint[];
  patches: Patch[];
  strokes: Stroke[];
  rods: Rod[];
  balls: Ball[];
  labels: Label[];
  marks: Mark[];
}

export function combine(pieces: Partial<Drawing>[]): Drawing {
  return {
    solids: pieces.flatMap((piece) => piece.solids ?? []),
    tints: pieces.flatMap((piece) => piece.tints ?? []),
    patches: pieces.flatMap((piece) => piece.patches ?? []),
    strokes: pieces.flatMap((piece) => piece.strokes ?? []),
    rods: pieces.flatMap((piece) => piece.rods ?? []),
    balls: pieces.flatMap((piece) => piece.balls ?? []),
    labels: pieces.flatMap((piece) => piece.labels ?? []),
    marks: pieces.flatMap((piece) => piece.marks ?? []),
  };
}

export const point = (x: number, y: number, z = 0) => new Vector3(x, y, z);

export const onSheet = ({ origin, across, down }: Sheet, along: number, deep: number) =>
  point(
    origin.x + across.x * along + down.x * deep,
    origin.y + across.y * along + down.y * deep,
    origin.z + across.z * along + down.z * deep,
  );

export const cornersOf = (sheet: Sheet) =>
  [[0, 0], [0, 1], [1, 1], [1, 0]].map(([along, deep]) => onSheet(sheet, along, deep));

/** The rim left free at each end of a plate. */
export const RIM = 9;

/** A box's top face, less its rim. */
export function topOf({ min, max }: Box3, left = RIM): Sheet {
  const edge = Math.min(5, max.z * 0.2);
  return {
    origin: point(min.x + left, max.y + 0.02, min.z + edge),
    across: point(max.x - min.x - left - RIM, 0),
    down: point(0, 0, max.z - min.z - 2 * edge),
  };
}

/** The strip of a sheet between two shares of its length, less `margin` units on each side. */
export function stripOf(sheet: Sheet, { from, to }: Span, margin = 0) {
  const inset = margin / sheet.across.length();
  return {
    origin: onSheet(sheet, from + inset, 0).add(point(0, 0.02)),
    across: sheet.across.clone().multiplyScalar(to - from - 2 * inset),
    down: sheet.down,
  };
}

/** A label on a box's front face. */
export function onFront({ min, max }: Box3, text: string, style: string): Label {
  const at = point((min.x + max.x) / 2, (min.y + max.y) / 2 - 0.6, max.z);
  return { at, text, style, lie: "face", room: max.x - min.x - 3 };
}

export function dashed(from: Vector3, to: Vector3, paint: Paint): Stroke[] {
  const dashes = Math.ceil(from.distanceTo(to) / 7);
  const along = (dash: number) => from.clone().lerp(to, dash / dashes);
  return Array.from({ length: dashes }, (_, dash) => ({
    points: [along(dash), along(dash + 0.55)],
    width: 0,
    paint,
  }));
}

const BEND = 7;

/** A rod through these corners, rounded at each. */
export function bent(corners: Vector3[]): Rod[] {
  const near = (at: number, other: number) =>
    corners[other] && at > 0 && at < corners.length - 1
      ? corners[other].clone().sub(corners[at]).clampLength(0, BEND).add(corners[at])
      : corners[at];
  return corners.slice(1).flatMap((corner, before) => {
    const at = before + 1;
    const run = [near(before, at), near(at, before)];
    return at < corners.length - 1 ? [run, [run[1], corner, near(at, at + 1)]] : [run];
  }).map((points) => ({ points, radius: 1.8, paint: "metal" }));
}
