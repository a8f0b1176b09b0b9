/** Puts a drawing on a WebGL canvas. It draws when asked to, and never by itself. */

import {
  AmbientLight,
  Color,
  ColorManagement,
  DirectionalLight,
  Group,
  InstancedMesh,
  LinearSRGBColorSpace,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshBasicMaterial,
  MeshPhongMaterial,
  OrthographicCamera,
  Scene,
  WebGLRenderer,
} from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import { cornersOf, type Drawing, type Stroke } from "../drawing/shapes.ts";
import { type Camera, REACH } from "../plan/camera.ts";
import type { Palette } from "./palette.ts";
import { roundGeometry } from "./rounds.ts";
import { addSolid } from "./solids.ts";
import { cellGeometry, pinMesh } from "./values.ts";
import { Vertices } from "./vertices.ts";

// A colour reaches the screen as the stylesheet gives it, so that cells match their legend.
ColorManagement.enabled = false;

/** Widths are rounded to this, in pixels, so that threads share draw calls. */
const WIDTH_STEP = 0.2;

/** Points a three.js camera as `camera` says. */
export function aim(eye: OrthographicCamera, camera: Camera): void {
  [eye.right, eye.top] = [camera.width / 2 / camera.fit, camera.height / 2 / camera.fit];
  [eye.left, eye.bottom, eye.near, eye.far] = [-eye.right, -eye.top, 0, 2 * REACH];
  eye.zoom = camera.view.zoom;
  eye.position.copy(camera.target).addScaledVector(camera.toward, REACH);
  eye.lookAt(camera.target);
  eye.updateProjectionMatrix();
  eye.updateMatrixWorld();
}

function refill(group: Group, children: (Mesh | LineSegments)[]): void {
  for (const child of group.children as Mesh[]) {
    child.geometry.dispose();
    if (child instanceof InstancedMesh) child.dispose();
  }
  group.clear();
  for (const child of children) group.add(Object.assign(child, { frustumCulled: false }));
}

export class Painter {
  readonly #renderer: WebGLRenderer;
  readonly #eye = new OrthographicCamera();
  readonly #lamp = new DirectionalLight(0xffffff, 2.1);
  /** What depends on the drawing alone, and what depends on the camera too. */
  readonly #structure = new Group();
  readonly #values = new Group();
  readonly #scene = new Scene()
    .add(this.#structure, this.#values, this.#lamp, new AmbientLight(0xffffff, 1.35));

  // Faces are set back a little, so that the lines that lie on them win.
  readonly #offset = { polygonOffset: true, polygonOffsetFactor: 1.2, polygonOffsetUnits: 1 };
  readonly #flat = new MeshBasicMaterial({ vertexColors: true, ...this.#offset });
  readonly #pin = this.#flat.clone();
  readonly #metal = new MeshPhongMaterial({
    vertexColors: true,
    specular: 0x303030,
    shininess: 24,
  });
  readonly #hairline = new LineBasicMaterial({ vertexColors: true });
  readonly #lines = new Map<number, LineMaterial>();
  #built: { drawing: Drawing; palette: Palette } | null = null;

  /** Throws where the browser has no WebGL. */
  constructor(canvas: HTMLCanvasElement) {
    this.#renderer = new WebGLRenderer({ canvas, antialias: true });
    this.#renderer.outputColorSpace = LinearSRGBColorSpace;
  }

  paint(drawing: Drawing, palette: Palette, camera: Camera): void {
    if (this.#built?.drawing !== drawing || this.#built.palette !== palette) {
      this.#build(drawing, palette);
    }
    refill(this.#values, [
      new Mesh(cellGeometry(drawing.patches, camera), this.#flat),
      pinMesh(drawing.patches, camera, this.#pin),
    ]);
    aim(this.#eye, camera);
    this.#lamp.position.copy(camera.toward).add(camera.up).addScaledVector(camera.right, -0.6);

    const { width, height } = this.#renderer.domElement;
    const ratio = Math.min(devicePixelRatio, 2);
    if (
      width !== Math.floor(camera.width * ratio) || height !== Math.floor(camera.height * ratio)
    ) {
      this.#renderer.setDrawingBufferSize(camera.width, camera.height, ratio);
    }
    this.#renderer.render(this.#scene, this.#eye);
  }

  dispose(): void {
    this.#renderer.dispose();
  }

  #build(drawing: Drawing, palette: Palette): void {
    this.#built = { drawing, palette };
    this.#scene.background = new Color().fromArray(palette("stage")).multiplyScalar(1 / 255);
    const faces = new Vertices();
    const outlines = drawing.solids.flatMap((solid) => addSolid(faces, solid, palette));
    for (const tint of drawing.tints) faces.polygon(cornersOf(tint), palette(tint.paint));
    const byWidth = Map.groupBy(
      [...outlines, ...drawing.strokes],
      ({ width }) => Math.round(width / WIDTH_STEP) * WIDTH_STEP,
    );
    refill(this.#structure, [
      new Mesh(faces.geometry(), this.#flat),
      new Mesh(roundGeometry(drawing, palette), this.#metal),
      ...[...byWidth].map(([width, strokes]) => this.#stroked(strokes, width, palette)),
    ]);
  }

  #stroked(strokes: Stroke[], linewidth: number, palette: Palette) {
    const ends = new Vertices();
    for (const { points, paint } of strokes) ends.path(points, palette(paint));
    if (linewidth === 0) return new LineSegments(ends.geometry(), this.#hairline);
    if (!this.#lines.has(linewidth)) {
      this.#lines.set(linewidth, new LineMaterial({ vertexColors: true, linewidth }));
    }
    const geometry = new LineSegmentsGeometry().setPositions(ends.positions).setColors(
      ends.colours,
    );
    return new LineSegments2(geometry, this.#lines.get(linewidth));
  }
}
