/** Where the camera stands to show one part. */

import { MathUtils, Vector3 } from "three";
import { isSelected } from "./drawing/subject.ts";
import { axesOf } from "./plan/camera.ts";
import { settledLayout } from "./state.ts";
import { HOME_VIEW, type Shot, type View } from "../../selection/selection.ts";

export function viewFor(part: string, shot: Shot = {}): View | null {
  if (!settledLayout.value) return null;
  const { placed } = settledLayout.value;
  const { zoom, along = 0.5, turn = HOME_VIEW.turn, tilt = HOME_VIEW.tilt } = shot;
  const target = zoom &&
    placed.find(({ layer }) => shot.layer ? layer.key === shot.layer : isSelected(layer, part));
  if (!target) return { ...HOME_VIEW, turn, tilt };
  const { layer, plates, headroom } = target;
  const panel = layer.panels.findIndex((each) => each.part.short === part);
  const { box } = plates[panel] ?? target;
  const point = box.getCenter(new Vector3());
  point.x = MathUtils.lerp(box.min.x, box.max.x, along);
  point.y += headroom / 3;
  const { right, up } = axesOf({ turn, tilt });
  return { turn, tilt, zoom, x: point.dot(right), y: point.dot(up) };
}
