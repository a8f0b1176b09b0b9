/** Puts a drawing on a WebGL canvas. It draws when asked to, and never by itself. */

import {
  AmbientLight,
  Box2,
  Color,
  ColorManagement,
  DirectionalLight,
  Group,
  LinearSRGBColorSpace,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  MeshPhongMaterial,
  OrthographicCamera,
  Scene,
  ShaderMaterial,
  Vector2,
  WebGLRenderer,
} from "three";
import { FAR } from "../drawing/cells.ts";
import { cornersOf, type Drawing } from "../drawing/shapes.ts";
import { type Camera, REACH } from "../plan/camera.ts";
import { changedArea, type Shapes } from "./changes.ts";
import type { Palette } from "./palette.ts";
import { Pens } from "./pens.ts";
import { roundGeometry } from "./rounds.ts";
import { inSoftware, Smoother } from "./smoother.ts";
import { addShadow, addSolid } from "./solids.ts";
import { cellGeometry, pinGeometry } from "./values.ts";
import { Vertices } from "./vertices.ts";

// A colour reaches the screen as the stylesheet gives it, so that cells match their legend.
ColorManagement.enabled = false;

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

/** Set back by so many pixels' worth of depth, so that what lies on it is drawn over it. */
const flat = (polygonOffsetFactor: number) =>
  new MeshBasicMaterial({ vertexColors: true, polygonOffset: true, polygonOffsetFactor });

/** Returns each of the old children, with the one that took its place. */
function refill(group: Group, children: Shapes[]): [Shapes, Shapes][] {
  const old = [...group.children] as Shapes[];
  for (const child of old) child.geometry.dispose();
  group.clear();
  for (const child of children) group.add(Object.assign(child, { frustumCulled: false }));
  return old.map((child, at) => [child, children[at]]);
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

  readonly #face = flat(1.7);
  readonly #tint = flat(1.2);
  readonly #cell = flat(0.6);
  readonly #pin = flat(0);
  readonly #metal = new MeshPhongMaterial({
    vertexColors: true,
    specular: 0x303030,
    shininess: 24,
  });
  readonly #shadow = new ShaderMaterial({
    uniforms: { ink: { value: new Color() } },
    vertexColors: true,
    transparent: true,
    depthWrite: false,
    vertexShader: `varying float share;
      void main() {
        share = color.r;
        gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
      }`,
    fragmentShader: `uniform vec3 ink;
      varying float share;
      void main() { gl_FragColor = vec4(ink, 0.3 * share * share); }`,
  });
  readonly #pens = new Pens();
  readonly #smoother: Smoother | null;
  #built: { drawing: Drawing; palette: Palette; far: boolean; seen: Matrix4 } | null = null;

  /** Throws where the browser has no WebGL. */
  constructor(canvas: HTMLCanvasElement) {
    const slow = inSoftware();
    this.#renderer = new WebGLRenderer({ canvas, antialias: !slow, preserveDrawingBuffer: slow });
    this.#renderer.outputColorSpace = LinearSRGBColorSpace;
    this.#smoother = slow ? new Smoother(this.#renderer, this.#scene, this.#eye) : null;
  }

  /** Some of the picture waits for `smooth`. */
  get rough(): boolean {
    return !!this.#smoother?.owed;
  }

  paint(drawing: Drawing, palette: Palette, camera: Camera, ratio: number): void {
    this.#pens.resize(camera);
    aim(this.#eye, camera);
    this.#lamp.position.copy(camera.toward).add(camera.up).addScaledVector(camera.right, -0.6);
    const seen = this.#eye.projectionMatrix.clone().multiply(this.#eye.matrixWorldInverse);

    const [built, far] = [this.#built, camera.view.zoom <= FAR];
    this.#built = { drawing, palette, far, seen };
    const alike = built?.palette === palette;
    const replaced = alike && built.drawing === drawing ? [] : this.#build(drawing, palette);
    if (!(alike && far && built.far && built.drawing.patches[0] === drawing.patches[0])) {
      replaced.push(...refill(this.#values, [
        new Mesh(cellGeometry(drawing.patches, camera), this.#cell),
        new Mesh(pinGeometry(drawing.patches, camera), this.#pin),
      ]));
    }

    const size = new Vector2(camera.width, camera.height).multiplyScalar(ratio).floor();
    const { width, height } = this.#renderer.domElement;
    const resized = width !== size.x || height !== size.y;
    if (resized) this.#renderer.setSize(size.x, size.y, false);
    if (!this.#smoother) return this.#renderer.render(this.#scene, this.#eye);

    const whole = new Box2(new Vector2(), size);
    if (resized || !alike || !built.seen.equals(seen)) return this.#smoother.sketch(whole);
    const { min, max } = replaced
      .reduce((area, pair) => area.union(changedArea(...pair, seen, camera)), new Box2());
    const area = new Box2(min.multiplyScalar(ratio).floor(), max.multiplyScalar(ratio).ceil());
    this.#smoother.sketch(area.intersect(whole));
  }

  /** Antialiases what is rough. With a signal it holds nothing up, and without one it is done now. */
  async smooth(abort?: AbortSignal): Promise<void> {
    await this.#smoother?.smooth(abort);
  }

  dispose(): void {
    this.#renderer.dispose();
    // Browsers allow few contexts, and each return from the flat view takes a new one.
    if (!this.#renderer.getContext().isContextLost()) this.#renderer.forceContextLoss();
  }

  #build(drawing: Drawing, palette: Palette) {
    this.#scene.background = new Color().fromArray(palette("stage")).multiplyScalar(1 / 255);
    this.#shadow.uniforms.ink.value.fromArray(palette("shadow")).multiplyScalar(1 / 255);
    const [faces, tints, shadows] = [new Vertices(), new Vertices(), new Vertices()];
    for (const solid of drawing.solids) if (solid.floating) addShadow(shadows, solid);
    const outlines = drawing.solids.flatMap((solid) => addSolid(faces, solid, palette));
    for (const tint of drawing.tints) tints.polygon(cornersOf(tint), palette(tint.paint));
    return refill(this.#structure, [
      new Mesh(faces.geometry(), this.#face),
      new Mesh(shadows.geometry(), this.#shadow),
      new Mesh(tints.geometry(), this.#tint),
      new Mesh(roundGeometry(drawing, palette), this.#metal),
      ...this.#pens.draw([...outlines, ...drawing.strokes], palette),
    ]);
  }
}
