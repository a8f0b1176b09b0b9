/** The camera's move: in from where the part stood in the whole block, and on to the next part. */

import { Vector3 } from "three";
import { effect, untracked } from "@preact/signals";
import { focus, showsFlat } from "../../../selection/scene.ts";
import { project } from "../plan/camera.ts";
import { camera, layout } from "../state.ts";
import { cast } from "./state.ts";

const TIMING = { duration: 650, easing: "cubic-bezier(0.3, 0, 0.2, 1)" };

const isStill = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Where the part was in the window, as the focus was asked for. */
let origin: DOMRect | undefined;

function standing(): DOMRect | undefined {
  const placed = layout.value?.placed.find(({ layer }) => layer === cast.value?.lead);
  const canvas = document.querySelector(".stage-canvas")?.getBoundingClientRect();
  if (!placed || !canvas) {
    return document.querySelector(".stage-scroll [aria-pressed=true][data-layer]")?.parentElement
      ?.getBoundingClientRect();
  }
  const { min, max } = placed.box;
  const [left, right] = [min.x, max.x].map((x) => project(camera.value!, new Vector3(x, max.y, 0)));
  return new DOMRect(canvas.x + left.x, canvas.y + right.y, right.x - left.x, left.y - right.y);
}

/** It measures before the page is laid out anew. Returns the function that undoes it. */
export const watchOrigin = () =>
  effect(() => {
    origin = focus.value ? untracked(standing) : undefined;
    if (focus.value) return pullBack;
  });

function pullBack(): void {
  if (focus.peek() || isStill()) return;
  // The flat view measures itself as it opens, to scroll to the part.
  const scale = [showsFlat.peek() ? 1 : 1.5, 1];
  document.querySelector(".stage-picture")?.animate({ scale, opacity: [0, 1] }, TIMING);
}

/** `climb` is how many layers higher the part is than the one before it. */
export function glide(world: SVGElement, climb: number): void {
  const [from, lead] = [origin, world.querySelector(".focus-lead")?.getBoundingClientRect()];
  origin = undefined;
  if (!lead || isStill()) return;
  const stage = world.parentElement!.getBoundingClientRect();
  const zoom = from ? from.width / lead.width : climb ? 0.8 : 1;
  const to = from ??
    new DOMRect(lead.x, lead.y - Math.sign(climb) * stage.height * 0.55, lead.width, lead.height);
  const shift = (axis: "x" | "y", side: "width" | "height") =>
    to[axis] + to[side] / 2 - stage[axis] - (lead[axis] + lead[side] / 2 - stage[axis]) * zoom;
  const transform = `translate(${shift("x", "width")}px, ${shift("y", "height")}px) scale(${zoom})`;
  world.animate({ transform: [transform, "none"], opacity: [0.35, 1, 1] }, TIMING);
  world.querySelector(".focus-ghosts")!.animate({ opacity: 0.8, offset: 0 }, TIMING);
}
