/** A patch's cells: a sample of its values from afar, and every one of them from near. */

import { Box3, MathUtils, Plane, type Ray, Vector3 } from "three";
import { product } from "../../../basics/arrays.ts";
import { type Camera, inView, project } from "../plan/camera.ts";
import { formatFixed, formatSmall } from "./figures.ts";
import { type Grid, onSheet, type Patch } from "./shapes.ts";

const { clamp, smoothstep } = MathUtils;

/** The least width and depth of a drawn cell, in units at a scale of 1. */
const SMALLEST = { flat: [8.5, 8.5], pins: [3.6, 2.6], upright: [8.5, 3.6], expert: [4, 4] };
/** The width in pixels at which a cell has room for its value. */
export const READABLE = 44;
/** The least width of a cell whose number is printed from afar, in each view. */
export const PRINTED = { solid: 20, flat: 32 };
/** How much of its cell a pin stands on, each way. */
export const PIN_FILL = 0.56;

/** How far towards the colour of zero a cell goes when it stands back for a trace. */
export const DIMMED = 0.55;

/** Up to this zoom the cells and pins do not depend on the camera. */
export const FAR = 1.2;

export interface Cell {
  /** Into the whole row. */
  index: number;
  /** Its middle, as shares of the patch. */
  along: number;
  deep: number;
}

interface Pin {
  index: number;
  box: Box3;
}

/**
 * A grid for all of a row's values, whose cells are about `aspect` times as wide as deep. Where it
 * can, it breaks lines so that none straddles two heads.
 */
export function gridFor(shape: number[], [width, depth]: [number, number], aspect: number): Grid {
  const count = product(shape);
  const ideal = clamp(Math.sqrt(count * width / depth / aspect), 1, count);
  const miss = (columns: number) => Math.abs(Math.log(columns / ideal));
  const [even] = Array.from({ length: Math.ceil(ideal * 1.5) }, (_, index) => index + 1)
    .filter((columns) => shape.at(-1)! % columns === 0 && miss(columns) < 0.35)
    .sort((a, b) => miss(a) - miss(b));
  const columns = even ?? Math.round(ideal);
  return { columns, rows: Math.ceil(count / columns) };
}

/** A full grid of at most `most` columns. */
export function gridToPrint(count: number, most: number): Grid {
  let columns = clamp(Math.floor(most), 1, count);
  while (count % columns) columns--;
  return { columns, rows: count / columns };
}

/** The grid that is drawn. It doubles with the zoom, until it is the whole one. */
export function shownGrid(patch: Patch, zoom: number): Grid {
  const { grid, size, pins, down, printed, slot, shown } = patch;
  if (printed || shown) return shown ?? grid;
  const level = 2 ** Math.max(0, Math.floor(Math.log2(zoom)));
  const smallest =
    SMALLEST[pins ? "pins" : slot !== undefined ? "expert" : down.y ? "upright" : "flat"];
  const fitting = (axis: number, most: number) =>
    clamp(Math.round(size[axis] * level / smallest[axis]), 1, most);
  return { columns: fitting(0, grid.columns), rows: fitting(1, grid.rows) };
}

export const isWhole = (patch: Patch, { columns, rows }: Grid) =>
  patch.step === 1 && columns === patch.grid.columns && rows === patch.grid.rows;

export const valueAt = ({ values, step }: Patch, index: number) => values[index / step];

const exists = (patch: Patch, { index }: Cell) => valueAt(patch, index) !== undefined;

/** Cells with no change, or no gradient, are left blank. So is an expert that is switched off. */
export const isBlank = (patch: Patch, index: number) =>
  (!!patch.own && patch.values[index] === 0) ||
  (patch.role === "router" && patch.values[index] === -Infinity);

/** The middle of a value's own cell, as shares of the patch. */
export const placeOf = ({ grid: { columns, rows } }: Patch, index: number) => ({
  along: (index % columns + 0.5) / columns,
  deep: (Math.floor(index / columns) + 0.5) / rows,
});

/** A sample would miss a lone change or NaN, so a cell shows that, or the greatest value under it. */
function mostChanged({ grid, values }: Patch, shown: Grid, column: number, row: number): number {
  const [left, right] = [column, column + 1].map((at) => at * grid.columns / shown.columns | 0);
  const [back, front] = [row, row + 1].map((at) => at * grid.rows / shown.rows | 0);
  let best = back * grid.columns + left;
  for (let line = back; line < front; line++) {
    const end = Math.min(line * grid.columns + right, values.length);
    for (let at = line * grid.columns + left; at < end; at++) {
      if (Number.isNaN(values[at]) || Math.abs(values[at]) > Math.abs(values[best])) best = at;
    }
  }
  return best;
}

/**
 * A sampled cell shows one of the values under it, staggered so that no whole line is skipped. Where
 * only a stride of them is here, the cells share those out evenly, so that none shows twice.
 */
function cellAt(patch: Patch, shown: Grid, column: number, row: number): Cell {
  const { grid, step, values } = patch;
  const under = Math.floor((row + column / shown.columns) * grid.rows / shown.rows) * grid.columns +
    Math.floor((column + row / shown.rows) * grid.columns / shown.columns);
  const share = (row * shown.columns + column) / (shown.rows * shown.columns);
  const sampled = step === 1 ? under : Math.floor(share * values.length) * step;
  return {
    index: patch.own || (patch.finite === false && step === 1)
      ? mostChanged(patch, shown, column, row)
      : sampled,
    along: (column + 0.5) / shown.columns,
    deep: (row + 0.5) / shown.rows,
  };
}

export function allCells(patch: Patch, shown: Grid): Cell[] {
  const cells = [];
  for (let at = 0; at < shown.rows * shown.columns; at++) {
    const cell = cellAt(patch, shown, at % shown.columns, Math.floor(at / shown.columns));
    if (exists(patch, cell)) cells.push(cell);
  }
  return cells;
}

/** The cell that covers a place, given as shares of the patch. */
export function cellCovering(patch: Patch, shown: Grid, along: number, deep: number) {
  if (Math.min(along, deep) < 0 || Math.max(along, deep) >= 1) return null;
  const [column, row] = [along * shown.columns, deep * shown.rows].map(Math.floor);
  const cell = cellAt(patch, shown, column, row);
  return exists(patch, cell) ? cell : null;
}

export function visibleCells(patch: Patch, shown: Grid, camera: Camera): Cell[] {
  if (camera.view.zoom <= FAR) return allCells(patch, shown);
  const [corner, right, front] = [[0, 0], [1, 0], [0, 1]]
    .map(([along, deep]) => project(camera, onSheet(patch, along, deep)));
  const margin = camera.scale *
    (patch.across.length() / shown.columns + patch.down.length() / shown.rows);
  const cells = [];
  for (let row = 0; row < shown.rows; row++) {
    for (let column = 0; column < shown.columns; column++) {
      const [along, deep] = [(column + 0.5) / shown.columns, (row + 0.5) / shown.rows];
      const x = corner.x + (right.x - corner.x) * along + (front.x - corner.x) * deep;
      const y = corner.y + (right.y - corner.y) * along + (front.y - corner.y) * deep;
      if (inView(camera, { x, y }, margin)) cells.push(cellAt(patch, shown, column, row));
    }
  }
  return cells.filter((cell) => exists(patch, cell));
}

/** The cell that a ray meets, and where. */
export function cellUnder(patch: Patch, shown: Grid, ray: Ray) {
  const normal = patch.down.clone().cross(patch.across).normalize();
  const plane = new Plane().setFromNormalAndCoplanarPoint(normal, patch.origin);
  const at = ray.intersectPlane(plane, new Vector3());
  if (!at || normal.dot(ray.direction) > 0) return null;
  const [along, deep] = [patch.across, patch.down]
    .map((side) => at.clone().sub(patch.origin).dot(side) / side.lengthSq());
  const cell = cellCovering(patch, shown, along, deep);
  return cell && { at, cell };
}

/** The width on screen of a cell of the whole grid. */
export const cellWidth = (patch: Patch, camera: Camera) =>
  Math.abs(patch.across.dot(camera.right)) * camera.scale / patch.grid.columns;

/** From 0 to 1, as the zoom nears a patch's values. Pins sink meanwhile: they would hide them. */
export const nearness = (patch: Patch, camera: Camera) =>
  Math.min(
    smoothstep(cellWidth(patch, camera), READABLE * 0.4, READABLE),
    smoothstep(camera.view.zoom, FAR, 2),
  );

/** The size of type, and how to write the numbers, in cells of this many pixels. */
export function printFor({ centre, range, printed, slope }: Patch, width: number, height: number) {
  const magnitude = Math.floor(Math.log10(Math.abs(centre) + range));
  const decimals = printed ? clamp(Math.floor(width / 11) - 1, 1, 4) : clamp(2 - magnitude, 1, 3);
  const ems = printed ? Math.max(1.75 + 0.6 * decimals, slope ? decimals > 2 ? 4.2 : 3.2 : 0) : 4.8;
  const print = (value: number) => (slope ? formatSmall : formatFixed)(value, decimals);
  return { size: Math.min(width / ems, height * 0.85, printed ? 11 : 14), print };
}

/** The pins that are tall enough to see. */
export function pinsOf(patch: Patch, camera: Camera): Pin[] {
  if (!patch.pins) return [];
  const { grid, pins: { height, least, full, activeOnly } } = patch;
  const rise = height * (1 - nearness(patch, camera));
  const [wide, long] = [patch.across.x / grid.columns, patch.down.z / grid.rows].map((side) =>
    side * PIN_FILL / 2
  );
  const pins: Pin[] = [];
  patch.values.forEach((value, index) => {
    const size = activeOnly ? value : Math.abs(value);
    const tall = rise * Math.min(size / full, 1);
    if (!(size >= least && tall > height * 0.05)) return;
    const { along, deep } = placeOf(patch, index);
    const { x, y, z } = onSheet(patch, along, deep);
    const [min, max] = [[x - wide, y, z - long], [x + wide, y + tall, z + long]];
    pins.push({ index, box: new Box3(new Vector3(...min), new Vector3(...max)) });
  });
  return pins;
}
