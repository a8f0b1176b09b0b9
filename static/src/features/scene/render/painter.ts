/** Puts a drawing on a WebGL canvas. It draws when asked to, and never by itself. */

import {
  AmbientLight,
  Color,
  ColorManagement,
  DirectionalLight,
  Group,
  LinearSRGBColorSpace,
  type LineSegments,
  Mesh,
  MeshBasicMaterial,
  MeshPhongMaterial,
  OrthographicCamera,
  Scene,
  ShaderMaterial,
  WebGLRenderer,
} from "three";
import { FAR } from "../drawing/cells.ts";
import { cornersOf, type Drawing } from "../drawing/shapes.ts";
import { type Camera, REACH } from "../plan/camera.ts";
import type { Palette } from "./palette.ts";
import { Pens } from "./pens.ts";
import { roundGeometry } from "./rounds.ts";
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

function refill(group: Group, children: (Mesh | LineSegments)[]): void {
  for (const child of group.children as Mesh[]) child.geometry.dispose();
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
  #built: { drawing: Drawing; palette: Palette; far: boolean } | null = null;

  /** Throws where the browser has no WebGL. */
  constructor(canvas: HTMLCanvasElement) {
    this.#renderer = new WebGLRenderer({ canvas, antialias: true });
    this.#renderer.outputColorSpace = LinearSRGBColorSpace;
  }

  paint(drawing: Drawing, palette: Palette, camera: Camera, ratio: number): void {
    const [built, far] = [this.#built, camera.view.zoom <= FAR];
    this.#built = { drawing, palette, far };
    if (built?.drawing !== drawing || built.palette !== palette) this.#build(drawing, palette);
    const kept = far && built?.far && built.palette === palette &&
      built.drawing.patches[0] === drawing.patches[0];
    if (!kept) {
      refill(this.#values, [
        new Mesh(cellGeometry(drawing.patches, camera), this.#cell),
        new Mesh(pinGeometry(drawing.patches, camera), this.#pin),
      ]);
    }
    this.#pens.resize(camera);
    aim(this.#eye, camera);
    this.#lamp.position.copy(camera.toward).add(camera.up).addScaledVector(camera.right, -0.6);

    const { width, height } = this.#renderer.domElement;
    if (
      width !== Math.floor(camera.width * ratio) || height !== Math.floor(camera.height * ratio)
    ) {
      this.#renderer.setDrawingBufferSize(camera.width, camera.height, ratio);
    }
    this.#renderer.render(this.#scene, this.#eye);
  }

  dispose(): void {
    this.#renderer.dispose();
    // Browsers allow few contexts, and each return from the flat view takes a new one.
    if (!this.#renderer.getContext().isContextLost()) this.#renderer.forceContextLoss();
  }

  #build(drawing: Drawing, palette: Palette): void {
    this.#scene.background = new Color().fromArray(palette("stage")).multiplyScalar(1 / 255);
    this.#shadow.uniforms.ink.value.fromArray(palette("shadow")).multiplyScalar(1 / 255);
    const [faces, tints, shadows] = [new Vertices(), new Vertices(), new Vertices()];
    for (const solid of drawing.solids) if (solid.floating) addShadow(shadows, solid);
    const outlines = drawing.solids.flatMap((solid) => addSolid(faces, solid, palette));
    for (const tint of drawing.tints) tints.polygon(cornersOf(tint), palette(tint.paint));
    refill(this.#structure, [
      new Mesh(faces.geometry(), this.#face),
      new Mesh(shadows.geometry(), this.#shadow),
      new Mesh(tints.geometry(), this.#tint),
      new Mesh(roundGeometry(drawing, palette), this.#metal),
      ...this.#pens.draw([...outlines, ...drawing.strokes], palette),
    ]);
  }
}
