/** Which labels show from a camera, and how each is fitted into the room that it has. */

import { MathUtils } from "three";
import { emsOf, fitText, NARROWEST } from "../../../widgets/diagram/fit.ts";
import { type Camera, inView, type Point, project, rayThrough } from "../plan/camera.ts";
import type { Size } from "../plan/layout.ts";
import { isHidden } from "./pick.ts";
import { type Drawing, type Label, point } from "./shapes.ts";

export interface Lettering extends Point {
  label: Label;
  text: string;
  size: number;
  /** Its width, as a share of what the typeface would give it. */
  squeeze: number;
}

/** Text grows with the zoom, but far less than the plates do. */
export const growthOf = (camera: Camera) => MathUtils.clamp(camera.scale, 0.7, 1.5);

function letter(label: Label, drawing: Drawing, camera: Camera): Lettering | null {
  const { at, lie, room = Infinity, shift: [right, down] = [0, 0] } = label;
  const { x, y } = project(camera, at);
  const above = at.clone().add(point(0, 4 / camera.scale));
  if (
    !inView(camera, { x, y }, 200) || [at, above].some((spot) => isHidden(drawing, camera, spot))
  ) {
    return null;
  }
  const growth = growthOf(camera);
  const run = camera.scale * (lie === "upright" ? camera.up.y : camera.right.x);
  const fitted = fitText(label.text, (label.size ?? 12) * growth, room * run - 3);
  // An ellipsis with nothing to go on says less than a blank does.
  if (fitted.squeeze < NARROWEST) return null;
  // A sideways shift is there to clear the pipe, so it grows as the pipe does.
  const place = { x: x + right * Math.max(camera.scale, growth), y: y + down * growth };
  const ray = rayThrough(camera, place);
  if (label.shy && drawing.solids.some(({ box }) => ray.intersectsBox(box))) return null;
  const lettering = { label, ...fitted, ...place };
  // At the left edge a thread's label slides into view. Any other free one would be half a word.
  const bounds = boundsOf(lettering);
  const cropped = Math.max(0, bounds.width / 2 + 4 - bounds.x);
  if (!cropped || lie === "face") return lettering;
  return label.shy && cropped < bounds.width ? { ...lettering, x: place.x + cropped } : null;
}

/** About its middle. */
export type Bounds = Point & Size;

export function boundsOf({ label, text, size, squeeze, x, y }: Lettering): Bounds {
  const length = emsOf(label.figure ? `${text} ${label.figure}` : text) * size * squeeze;
  const [width, height] = label.lie === "upright" ? [size, length] : [length, size];
  return {
    x: x + width * { start: 0.5, middle: 0, end: -0.5 }[label.anchor ?? "middle"],
    y,
    width,
    height,
  };
}

export const meet = (a: Bounds, b: Bounds) =>
  Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;

const collide = (one: Lettering, other: Lettering) => meet(boundsOf(one), boundsOf(other));

/**
 * Faces keep their own labels apart. Of the free labels, one that meets an earlier one is left out.
 * A thread's come first.
 */
export function letteringOf(drawing: Drawing, camera: Camera): Lettering[] {
  const kept: Lettering[] = [];
  const free = ({ label }: Lettering) => label.lie !== "face";
  const labels = drawing.labels.toSorted((a, b) => Number(!!b.shy) - Number(!!a.shy));
  for (const next of labels.flatMap((label) => letter(label, drawing, camera) ?? [])) {
    if (!free(next) || !kept.some((other) => free(other) && collide(next, other))) kept.push(next);
  }
  return kept;
}
