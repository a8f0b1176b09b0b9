import { BufferGeometry, Float32BufferAttribute, type Vector3 } from "three";
import type { Rgb } from "../../scales.ts";

/** Coloured vertices, gathered so that many shapes take one draw call. */
export class Vertices {
  readonly positions: number[] = [];
  readonly colours: number[] = [];

  add({ x, y, z }: Vector3, [red, green, blue]: Rgb): void {
    this.positions.push(x, y, z);
    this.colours.push(red / 255, green / 255, blue / 255);
  }

  /** A convex polygon, anticlockwise as seen, with one colour or one for each corner. */
  polygon(corners: Vector3[], colour: Rgb | ((corner: number) => Rgb)): void {
    for (let next = 2; next < corners.length; next++) {
      for (const corner of [0, next - 1, next]) {
        this.add(corners[corner], typeof colour === "function" ? colour(corner) : colour);
      }
    }
  }

  /** A path, as the two ends of each of its segments. */
  path(points: Vector3[], colour: Rgb): void {
    for (let end = 1; end < points.length; end++) {
      this.add(points[end - 1], colour);
      this.add(points[end], colour);
    }
  }

  geometry(): BufferGeometry {
    return new BufferGeometry()
      .setAttribute("position", new Float32BufferAttribute(this.positions, 3))
      .setAttribute("color", new Float32BufferAttribute(this.colours, 3));
  }
}
