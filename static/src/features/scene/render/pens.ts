/**
 * Strokes as plain triangles. three's own wide lines are instanced, and software WebGL pays for
 * each instance as for a draw call.
 */

import {
  DoubleSide,
  Float32BufferAttribute,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  ShaderMaterial,
  Vector2,
} from "three";
import type { Stroke } from "../drawing/shapes.ts";
import type { Size } from "../plan/layout.ts";
import type { Palette } from "./palette.ts";
import { Vertices } from "./vertices.ts";

const CASING = 2.4;
/** The corners of a segment: which of its ends, and which side. */
const CORNERS = [[0, -1], [1, -1], [1, 1], [0, 1]];

/** `offset` is in pixels, along the segment and across it. */
const vertexShader = `uniform vec2 size;
  attribute vec3 heading;
  attribute vec2 offset;
  varying vec3 ink;
  void main() {
    ink = color;
    mat4 seen = projectionMatrix * modelViewMatrix;
    vec2 along = normalize((seen * vec4(heading, 0.0)).xy * size + 1e-6);
    gl_Position = seen * vec4(position, 1.0);
    gl_Position.xy += (along * offset.x + vec2(-along.y, along.x) * offset.y) * 2.0 / size;
  }`;

function ribbons(strokes: Stroke[], palette: Palette) {
  const [vertices, headings, offsets] = [new Vertices(), [] as number[], [] as number[]];
  for (const { points, width, paint, broken } of strokes) {
    const colour = palette(paint);
    for (let at = 1; at < points.length; at += broken ? 2 : 1) {
      const { x, y, z } = points[at].clone().sub(points[at - 1]);
      vertices.polygon(CORNERS.map(([end]) => points[at - 1 + end]), colour);
      for (const [end, side] of CORNERS) {
        headings.push(x, y, z);
        // Segments overlap a little, which closes their joints.
        offsets.push(broken ? 0 : (end - 0.5) * width / 2, side * width / 2);
      }
    }
  }
  return vertices.geometry()
    .setAttribute("heading", new Float32BufferAttribute(headings, 3))
    .setAttribute("offset", new Float32BufferAttribute(offsets, 2));
}

export class Pens {
  readonly #size = new Vector2();
  readonly #hairline = new LineBasicMaterial({ vertexColors: true });
  readonly #wide = this.#material(true);
  readonly #casing = this.#material(false);

  resize({ width, height }: Size): void {
    this.#size.set(width, height);
  }

  /** Casings go over the plain strokes, and the strokes that they edge go over every casing. */
  draw(strokes: Stroke[], palette: Palette) {
    const hairlines = new Vertices();
    for (const { points, width, paint } of strokes) {
      if (!width) hairlines.path(points, palette(paint));
    }
    const plain = strokes.filter(({ width, cased }) => width && !cased);
    const cased = strokes.filter(({ cased }) => cased);
    const casings = cased
      .map(({ points, width }) => ({ points, width: width + CASING, paint: "stage" }));
    return [
      new LineSegments(hairlines.geometry(), this.#hairline),
      new Mesh(ribbons(plain, palette), this.#wide),
      new Mesh(ribbons(casings, palette), this.#casing),
      new Mesh(ribbons(cased, palette), this.#wide),
    ].map((pass, renderOrder) => Object.assign(pass, { renderOrder }));
  }

  #material(depthWrite: boolean) {
    return new ShaderMaterial({
      uniforms: { size: { value: this.#size } },
      vertexShader,
      fragmentShader: "varying vec3 ink; void main() { gl_FragColor = vec4(ink, 1.0); }",
      vertexColors: true,
      side: DoubleSide,
      depthWrite,
    });
  }
}
