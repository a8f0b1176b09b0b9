/** Where the camera stands for a chapter, and how it gets there. */

import { MathUtils, Vector3 } from "three";
import { shortName } from "../api/parts.ts";
import { axesOf } from "../scene/plan/camera.ts";
import type { Layout } from "../scene/plan/layout.ts";
import { HOME_VIEW, type View, view } from "../state/selection.ts";

const GLIDE_MS = 700;

export interface Shot {
  zoom: number;
  /** Along the layer, from 0 at the first token to 1 at the last. */
  along?: number;
  /** A layer's key, where that is not the selected part's layer. */
  layer?: string;
  turn?: number;
  tilt?: number;
}

export function viewFor({ placed }: Layout, part: string, shot?: Shot): View {
  const target = shot &&
    placed.find(({ layer }) =>
      shot.layer
        ? layer.key === shot.layer
        : layer.parts.some(({ name }) => shortName(name) === part) &&
          layer.kind !== "slab"
    );
  if (!target) return HOME_VIEW;
  const { zoom, along = 0.5, turn = HOME_VIEW.turn, tilt = HOME_VIEW.tilt } = shot;
  const { box, headroom } = target;
  const point = box.getCenter(new Vector3());
  point.x = MathUtils.lerp(box.min.x, box.max.x, along);
  point.y += headroom / 3;
  const { right, up } = axesOf({ turn, tilt });
  return { turn, tilt, zoom, x: point.dot(right), y: point.dot(up) };
}

/** Returns a function that stops it. So does any other move of the camera. */
export function glide(to: View): () => void {
  const [from, start] = [view.peek(), performance.now()];
  const jump = matchMedia("(prefers-reduced-motion: reduce)").matches;
  let [last, frame] = [from, 0];
  const move = () => {
    if (view.peek() !== last) return;
    const share = jump ? 1 : MathUtils.smoothstep(performance.now() - start, 0, GLIDE_MS);
    const between = Object.entries(to)
      .map(([name, end]) => [name, MathUtils.lerp(from[name as keyof View], end, share)]);
    view.value = last = Object.fromEntries(between);
    if (share < 1) frame = requestAnimationFrame(move);
  };
  move();
  return () => cancelAnimationFrame(frame);
}
