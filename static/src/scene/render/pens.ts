import { LineBasicMaterial, LineSegments } from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import type { Stroke } from "../drawing/shapes.ts";
import type { Palette } from "./palette.ts";
import { Vertices } from "./vertices.ts";

/** Widths are rounded to this, in pixels, so that strokes share draw calls. */
const WIDTH_STEP = 0.2;
const CASING = 2.4;

/** Draws strokes, and keeps a material for each width: a new one would mean a new shader. */
export class Pens {
  readonly #hairline = new LineBasicMaterial({ vertexColors: true });
  readonly #materials = new Map<string, LineMaterial>();

  /** Casings go over the plain strokes, and the strokes that they edge go over every casing. */
  draw(strokes: Stroke[], palette: Palette) {
    const cased = strokes.filter((stroke) => stroke.cased);
    const casings = cased
      .map(({ points, width }) => ({ points, width: width + CASING, paint: "stage" }));
    return [strokes.filter((stroke) => !stroke.cased), casings, cased].flatMap((
      pass,
      renderOrder,
    ) =>
      this.#batches(pass, palette, pass !== casings).map((batch) =>
        Object.assign(batch, { renderOrder })
      )
    );
  }

  #batches(strokes: Stroke[], palette: Palette, depthWrite: boolean) {
    const byWidth = Map.groupBy(
      strokes,
      ({ width }) => Math.round(width / WIDTH_STEP) * WIDTH_STEP,
    );
    return [...byWidth].map(([linewidth, batch]) => {
      const ends = new Vertices();
      for (const { points, paint } of batch) ends.path(points, palette(paint));
      if (linewidth === 0) return new LineSegments(ends.geometry(), this.#hairline);
      const key = `${linewidth} ${depthWrite}`;
      const material = this.#materials.get(key) ?? new LineMaterial({
        vertexColors: true,
        linewidth,
        depthWrite,
      });
      this.#materials.set(key, material);
      const geometry = new LineSegmentsGeometry().setPositions(ends.positions);
      return new LineSegments2(geometry.setColors(ends.colours), material);
    });
  }
}
