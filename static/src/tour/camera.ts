/** Where the camera stands for a chapter. */

import { MathUtils, Vector3 } from "three";
import { shortName } from "../api/parts.ts";
import { axesOf } from "../scene/plan/camera.ts";
import type { Layout } from "../scene/plan/layout.ts";
import { HOME_VIEW, type View } from "../state/selection.ts";

export interface Shot {
  /** For a close-up. A slight one would only cut the words at the left: turn the block instead. */
  zoom?: number;
  /** Along the layer, from 0 at the first token to 1 at the last. */
  along?: number;
  /** A layer's key, where that is not the selected part's layer. */
  layer?: string;
  turn?: number;
  tilt?: number;
}

export function viewFor({ placed }: Layout, part: string, shot: Shot = {}): View {
  const { zoom, along = 0.5, turn = HOME_VIEW.turn, tilt = HOME_VIEW.tilt } = shot;
  const target = zoom &&
    placed.find(({ layer }) =>
      shot.layer
        ? layer.key === shot.layer
        : layer.parts.some(({ name }) => shortName(name) === part) &&
          layer.kind !== "slab"
    );
  if (!target) return { ...HOME_VIEW, turn, tilt };
  const { layer, plates, headroom } = target;
  const panel = layer.panels.findIndex((each) => shortName(each.part.name) === part);
  const { box } = plates[panel] ?? target;
  const point = box.getCenter(new Vector3());
  point.x = MathUtils.lerp(box.min.x, box.max.x, along);
  point.y += headroom / 3;
  const { right, up } = axesOf({ turn, tilt });
  return { turn, tilt, zoom, x: point.dot(right), y: point.dot(up) };
}
