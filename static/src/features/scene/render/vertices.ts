import { BufferAttribute, BufferGeometry, Sphere, type Vector3Like } from "three";
import type { Rgb } from "../../../basics/scales.ts";

/** Coloured vertices, gathered so that many shapes take one draw call and share their corners. */
export class Vertices {
  readonly #positions: number[] = [];
  readonly #colours: number[] = [];
  readonly #indices: number[] = [];

  get count(): number {
    return this.#positions.length / 3;
  }

  add({ x, y, z }: Vector3Like, colour: Rgb): void {
    this.#positions.push(x, y, z);
    this.#colours.push(colour[0] / 255, colour[1] / 255, colour[2] / 255);
  }

  /** Joins vertices into triangles or segments, counting from `first`. */
  join(first: number, indices: ArrayLike<number>): void {
    for (let at = 0; at < indices.length; at++) this.#indices.push(first + indices[at]);
  }

  /** A convex polygon, anticlockwise as seen, with one colour or one for each corner. */
  polygon(corners: Vector3Like[], colour: Rgb | ((corner: number) => Rgb)): void {
    const first = this.count;
    for (let at = 0; at < corners.length; at++) {
      this.add(corners[at], typeof colour === "function" ? colour(at) : colour);
      if (at > 1) this.#indices.push(first, first + at - 1, first + at);
    }
  }

  path(points: Vector3Like[], colour: Rgb): void {
    const first = this.count;
    points.forEach((point, at) => {
      this.add(point, colour);
      if (at) this.#indices.push(first + at - 1, first + at);
    });
  }

  geometry(): BufferGeometry {
    const geometry = new BufferGeometry()
      .setAttribute("position", new BufferAttribute(new Float32Array(this.#positions), 3))
      .setAttribute("color", new BufferAttribute(new Float32Array(this.#colours), 3))
      .setIndex(new BufferAttribute(new Uint32Array(this.#indices), 1));
    // Nothing is culled, so three need not walk every vertex to measure it.
    return Object.assign(geometry, { boundingSphere: new Sphere() });
  }
}
