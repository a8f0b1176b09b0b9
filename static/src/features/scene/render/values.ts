/** Cells and pins, coloured by their values. */

import { MathUtils } from "three";
import { diverging, mix } from "../../../basics/colour.ts";
import {
  DIMMED,
  isBlank,
  nearness,
  PIN_FILL,
  pinsOf,
  shownGrid,
  valueAt,
  visibleCells,
} from "../drawing/cells.ts";
import { onSheet, type Patch, point } from "../drawing/shapes.ts";
import type { Camera } from "../plan/camera.ts";
import { Vertices } from "./vertices.ts";

export function colourOf(patch: Patch, index: number) {
  const colour = diverging(valueAt(patch, index) - patch.centre, patch.range);
  return patch.dim ? mix(colour, diverging(0, 1), patch.pins ? DIMMED * 0.7 : DIMMED) : colour;
}

export function cellGeometry(patches: Patch[], camera: Camera) {
  const cells = new Vertices();
  for (const patch of patches) {
    const shown = shownGrid(patch, camera.view.zoom);
    const fill = MathUtils.lerp(patch.pins ? PIN_FILL : 0.84, 0.95, nearness(patch, camera));
    const [wide, long] = [fill / 2 / shown.columns, fill / 2 / shown.rows];
    for (const { index, along, deep } of visibleCells(patch, shown, camera)) {
      if (isBlank(patch, index)) continue;
      cells.polygon([
        onSheet(patch, along - wide, deep - long),
        onSheet(patch, along - wide, deep + long),
        onSheet(patch, along + wide, deep + long),
        onSheet(patch, along + wide, deep - long),
      ], colourOf(patch, index));
    }
  }
  return cells.geometry();
}

/** A pin's top keeps its value's own colour, and its walls are darker. Its back is never seen. */
export function pinGeometry(patches: Patch[], camera: Camera) {
  const faces = new Vertices();
  for (const patch of patches) {
    for (const { box: { min, max }, index } of pinsOf(patch, camera)) {
      const colour = colourOf(patch, index);
      const corners = [[min.x, min.z], [min.x, max.z], [max.x, max.z], [max.x, min.z]];
      const [foot, top] = [min.y, max.y].map((y) => corners.map(([x, z]) => point(x, y, z)));
      faces.polygon(top, colour);
      [0.2, 0.05, 0.2].forEach((shade, side) => {
        const wall = [foot[side], foot[side + 1], top[side + 1], top[side]];
        faces.polygon(wall, mix(colour, [0, 0, 0], shade));
      });
    }
  }
  return faces.geometry();
}
