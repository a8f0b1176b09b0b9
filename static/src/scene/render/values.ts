/** Cells and pins, coloured by their values. */

import {
  BoxGeometry,
  Color,
  Float32BufferAttribute,
  InstancedMesh,
  type Material,
  MathUtils,
  Matrix4,
  Vector3,
} from "three";
import { diverging } from "../../colour.ts";
import { nearness, PIN_FILL, pinsOf, shownGrid, visibleCells } from "../drawing/cells.ts";
import { onSheet, type Patch } from "../drawing/shapes.ts";
import type { Camera } from "../plan/camera.ts";
import { Vertices } from "./vertices.ts";

export const colourOf = ({ values, centre, range }: Patch, index: number) =>
  diverging(values[index] - centre, range);

export function cellGeometry(patches: Patch[], camera: Camera) {
  const cells = new Vertices();
  for (const patch of patches) {
    const shown = shownGrid(patch, camera.view.zoom);
    const fill = MathUtils.lerp(patch.pins ? PIN_FILL : 0.84, 0.95, nearness(patch, camera));
    const [wide, long] = [fill / 2 / shown.columns, fill / 2 / shown.rows];
    for (const { index, along, deep } of visibleCells(patch, shown, camera)) {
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

/** A unit cube whose top keeps the value's own colour, and whose walls are darker. */
function pinGeometry() {
  const cube = new BoxGeometry();
  const shades = [0.76, 0.76, 1, 1, 0.92, 0.92].flatMap((shade) => Array(12).fill(shade));
  return cube.setAttribute("color", new Float32BufferAttribute(shades, 3));
}

export function pinMesh(patches: Patch[], camera: Camera, material: Material) {
  const pins = patches.flatMap((patch) =>
    pinsOf(patch, camera).map(({ box, index }) => ({ box, colour: colourOf(patch, index) }))
  );
  const mesh = new InstancedMesh(pinGeometry(), material, pins.length);
  const [matrix, vector, tint] = [new Matrix4(), new Vector3(), new Color()];
  pins.forEach(({ box, colour }, slot) => {
    matrix.identity().scale(box.getSize(vector)).setPosition(box.getCenter(vector));
    mesh.setMatrixAt(slot, matrix);
    mesh.setColorAt(slot, tint.fromArray(colour).multiplyScalar(1 / 255));
  });
  return mesh;
}
