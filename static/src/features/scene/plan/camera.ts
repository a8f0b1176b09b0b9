/** The orthographic projection, shared by the renderer, the labels and the pointer. */

import { MathUtils, Ray, Vector3 } from "three";
import type { Layer } from "../../../model/layers.ts";
import { HOME_VIEW, type View } from "../../../selection/selection.ts";
import { type Layout, layOut, LEGENDS, type Size, TITLE } from "./layout.ts";

/** Further from the origin than anything drawn. */
export const REACH = 6000;

/** Beyond these angles the front faces, which carry the text, would turn away. */
export const LIMITS = { turn: [-70, 70], tilt: [4, 60], zoom: [0.6, 200] } as const;

export interface Point {
  x: number;
  y: number;
}

export interface Camera extends Size {
  view: View;
  right: Vector3;
  up: Vector3;
  /** From the scene to the viewer. */
  toward: Vector3;
  /** The point at the middle of the viewport. */
  target: Vector3;
  /** Pixels per unit, before and after the zoom. */
  fit: number;
  scale: number;
}

export function axesOf(view: Pick<View, "turn" | "tilt">) {
  const [turn, tilt] = [view.turn, view.tilt].map(MathUtils.degToRad);
  const toward = new Vector3().setFromSphericalCoords(1, Math.PI / 2 - tilt, -turn);
  const right = new Vector3(Math.cos(turn), 0, Math.sin(turn));
  return { toward, right, up: toward.clone().cross(right) };
}

/** The largest scale, up to 1, at which the turned scene stays in view and off the legends. */
function fitOf(layout: Layout, right: Vector3, up: Vector3, { width, height }: Size): number {
  const outline = layout.placed.flatMap(({ layer, box: { min, max } }) => {
    const top = max.y + (layer.kind === "bars" ? 20 : 0);
    return Array.from({ length: 13 }, (_, step) => MathUtils.lerp(min.x, max.x, step / 12))
      .flatMap((x) => [new Vector3(x, min.y, max.z), new Vector3(x, top, min.z)])
      .concat(layer.junction ? new Vector3(layout.pipeX - 45, max.y, 0) : []);
  });
  return outline.reduce((fit, point) => {
    const [x, y] = [point.dot(right), point.dot(up)];
    const reach = (inset: Size) => [
      (width / 2 - inset.width) / Math.abs(x),
      (height / 2 - inset.height) / Math.abs(y),
    ];
    const corner = x < 0 && y > 0 ? TITLE : x > 0 && y < 0 ? LEGENDS : null;
    const clear = corner ? Math.max(...reach(corner)) : 1;
    return Math.max(0.1, Math.min(fit, clear, ...reach({ width: 8, height: 6 })));
  }, 1);
}

export function limited(view: View): View {
  const within = (name: keyof typeof LIMITS) =>
    MathUtils.clamp(view[name], LIMITS[name][0], LIMITS[name][1]);
  return { ...view, turn: within("turn"), tilt: within("tilt"), zoom: within("zoom") };
}

export function cameraFor(layout: Layout, wanted: View, viewport: Size): Camera {
  const view = limited(wanted);
  const { right, up, toward } = axesOf(view);
  const fit = fitOf(layout, right, up, viewport);
  const target = right.clone().multiplyScalar(view.x).addScaledVector(up, view.y);
  return { ...viewport, view, right, up, toward, target, fit, scale: fit * view.zoom };
}

/** In pixels: an em of the smallest words that are still whole. */
const LEAST_EM = 7.2;
/** What the ends of a row leave free. */
const ENDS = 18;

/** How many ems of words the row of tokens has room for, in the opened tower and in any other. */
export function wordRoom(layers: Layer[], viewport: Size) {
  const layout = layOut(layers, viewport, 1);
  const { scale, right } = cameraFor(layout, HOME_VIEW, viewport);
  const [own, other] = [false, true].map((side) => {
    const { box } = layout.placed.find(({ layer }) => !!layer.aside === side) ?? layout.placed[0];
    return (box.max.x - box.min.x - ENDS) * right.x * scale / LEAST_EM;
  });
  return { own, other };
}

export function project(camera: Camera, point: Vector3): Point {
  return {
    x: camera.width / 2 + (point.dot(camera.right) - camera.view.x) * camera.scale,
    y: camera.height / 2 - (point.dot(camera.up) - camera.view.y) * camera.scale,
  };
}

export function rayThrough(camera: Camera, { x, y }: Point): Ray {
  const origin = camera.target.clone()
    .addScaledVector(camera.right, (x - camera.width / 2) / camera.scale)
    .addScaledVector(camera.up, (camera.height / 2 - y) / camera.scale)
    .addScaledVector(camera.toward, REACH);
  return new Ray(origin, camera.toward.clone().negate());
}

export const inView = ({ width, height }: Size, { x, y }: Point, margin = 0) =>
  x >= -margin && x <= width + margin && y >= -margin && y <= height + margin;

/** How far a line along the tokens falls on the screen for each pixel that it runs. */
export const slopeOf = (camera: Camera) => -camera.up.x / camera.right.x;
