/** Which part of the screen differs between two meshes, so that the rest need not be drawn again. */

import {
  Box2,
  type BufferGeometry,
  LineSegments,
  type Matrix4,
  type Mesh,
  Vector2,
  Vector3,
} from "three";
import type { Size } from "../plan/layout.ts";

export type Shapes = Mesh | LineSegments;

/** In pixels: a hairline's width, and what antialiasing touches. */
const MARGIN = 2;

/** How many indices, of whole shapes, the two share at their starts and then at their ends. */
function sharedEnds(one: BufferGeometry, other: BufferGeometry, corners: number): [number, number] {
  const [ours, theirs] = [one.index!.array, other.index!.array];
  let [head, tail] = Array(2).fill(Math.min(ours.length, theirs.length)) as number[];
  for (const [name, { array, itemSize }] of Object.entries(one.attributes)) {
    const others = other.attributes[name].array;
    const same = (here: number, there: number) => {
      for (let at = 0; at < itemSize; at++) {
        if (array[ours[here] * itemSize + at] !== others[theirs[there] * itemSize + at]) {
          return false;
        }
      }
      return true;
    };
    let [first, last] = [0, 0];
    while (first < head && same(first, first)) first++;
    if (first === ours.length && first === theirs.length) continue;
    while (last < tail && same(ours.length - 1 - last, theirs.length - 1 - last)) last++;
    [head, tail] = [first, last];
  }
  head -= head % corners;
  return [head, Math.min(tail - tail % corners, ours.length - head, theirs.length - head)];
}

/** In pixels from the bottom left. It is empty where they are the same. `seen` projects a vertex. */
export function changedArea(
  { geometry: before }: Shapes,
  shapes: Shapes,
  seen: Matrix4,
  { width, height }: Size,
): Box2 {
  const after = shapes.geometry;
  const [head, tail] = sharedEnds(before, after, shapes instanceof LineSegments ? 2 : 3);
  const [area, vertex, pixel] = [new Box2(), new Vector3(), new Vector2()];
  let reach = 0;
  for (const { index, attributes: { position, offset } } of [before, after]) {
    const end = index!.count - tail;
    for (const at of index!.array.subarray(head, end)) {
      const { x, y } = vertex.fromBufferAttribute(position, at).applyMatrix4(seen);
      const shift = offset ? Math.abs(offset.getX(at)) + Math.abs(offset.getY(at)) : 0;
      if (!Number.isFinite(x + y + shift)) continue; // It is not drawn.
      area.expandByPoint(pixel.set((x + 1) * width / 2, (y + 1) * height / 2));
      reach = Math.max(reach, shift);
    }
  }
  return area.expandByScalar(reach + MARGIN);
}
