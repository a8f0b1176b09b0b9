/** The keyboard's way to turn, move and zoom the block, and to select its parts. */

import { MathUtils } from "three";
import { shortName } from "../../model/parts.ts";
import { part, resetView, view } from "../../selection/selection.ts";
import { shownPart } from "../../selection/shown.ts";
import { setFocus } from "./focus/state.ts";
import { steer } from "./motion.ts";
import { opens } from "../../model/layers.ts";
import { camera } from "./state.ts";
import { subject } from "./subject.ts";
import { limited } from "./plan/camera.ts";

const STEP = { degrees: 6, pixels: 40, zoom: 1.4 };

function nudge(right: number, up: number, pan: boolean): void {
  const { turn, tilt, x, y } = view.value;
  const reach = STEP.pixels / camera.value!.scale;
  const change = pan
    ? { x: x + right * reach, y: y + up * reach }
    : { turn: turn + right * STEP.degrees, tilt: tilt + up * STEP.degrees };
  steer(limited({ ...view.value, ...change }));
}

const zoom = (by: number) => steer(limited({ ...view.value, zoom: view.value.zoom * by }));

/** Every plate from the bottom up, with the stream after each addition of the block. */
export function stepPart(by: number): void {
  const parts = subject.value!.layers.filter((layer) => !opens(layer)).flatMap(
    ({ panels, parts, folded, junction, inBlock }) => [
      // A folded attention shows only its last part, and opens when its first is selected.
      ...folded ? [parts[0].short] : [],
      ...panels.map(({ part }) => part.short),
      ...inBlock && junction?.stream ? [shortName(junction.stream)] : [],
    ],
  );
  const order = [...new Set(parts)];
  part.value = order[MathUtils.clamp(order.indexOf(shownPart.value) + by, 0, order.length - 1)];
}

const KEYS: Record<string, (shifted: boolean) => void> = {
  ArrowLeft: (pan) => nudge(-1, 0, pan),
  ArrowRight: (pan) => nudge(1, 0, pan),
  ArrowUp: (pan) => nudge(0, 1, pan),
  ArrowDown: (pan) => nudge(0, -1, pan),
  "+": () => zoom(STEP.zoom),
  "=": () => zoom(STEP.zoom),
  "-": () => zoom(1 / STEP.zoom),
  "0": resetView,
  Enter: () => setFocus(true),
  PageUp: () => stepPart(1),
  PageDown: () => stepPart(-1),
};

export function onKey(event: KeyboardEvent): void {
  if (!camera.value || event.altKey || event.ctrlKey || event.metaKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key](event.shiftKey);
}
