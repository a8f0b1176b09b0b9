/** From the selection to the 3D picture, one derived step at a time. */

import { computed, signal } from "@preact/signals";
import * as selection from "../../selection/selection.ts";
import { expert } from "../../selection/inspector.ts";
import { shownPart } from "../../selection/shown.ts";
import { theme } from "../../basics/theme.ts";
import { drawAttention } from "./drawing/attention.ts";
import { drawBody } from "./drawing/block.ts";
import { type Hit, pick } from "./drawing/pick.ts";
import { combine } from "./drawing/shapes.ts";
import { drawShelf } from "./drawing/shelf.ts";
import { explode, morph, view } from "./motion.ts";
import { cameraFor, type Point } from "./plan/camera.ts";
import { layOut, type Size } from "./plan/layout.ts";
import { morphed } from "./plan/morph.ts";
import { paletteFor } from "./render/palette.ts";
import { looks, subject } from "./subject.ts";
import { chancesOf } from "../../model/task.ts";

/** The canvas's size, while there is one. The callouts stand to the right of it. */
export const viewport = signal<Size | null>(null);
/** Where the pointer is on the stage, and what is under it in the flat view. */
export const pointer = signal<Point | null>(null);
export const flatHit = signal<Partial<Hit> | null>(null);

export const options = computed(() => ({
  part: shownPart.value,
  expert: expert.value,
  firstToken: selection.firstToken.value,
  histogram: subject.value && chancesOf(subject.value.model) === "none"
    ? "logits" as const
    : selection.histogram.value,
}));

export const layout = computed(() => {
  if (!subject.value || !viewport.value) return null;
  const end = layOut(subject.value.layers, viewport.value, explode.value);
  if (!morph.value) return end;
  return morphed(layOut(morph.value.from, viewport.value, explode.value), end, morph.value.share);
});

const body = computed(() => layout.value && drawBody(subject.value!, layout.value, options.value));

export const drawing = computed(() =>
  body.value && combine([
    body.value,
    looks.value ? drawAttention(looks.value, layout.value!, options.value) : {},
    drawShelf(subject.value!, layout.value!, options.value, looks.value?.position),
  ])
);

export const camera = computed(() =>
  layout.value && cameraFor(layout.value, view.value, viewport.value!)
);

const heads = computed(() => subject.value?.model.sizes.head ?? 1);

export const palette = computed(() => {
  theme.value;
  return paletteFor(heads.value);
});

export const hitAt = (point: Point) => drawing.value && pick(drawing.value, camera.value!, point);

export const hit = computed(() =>
  pointer.value && (viewport.value ? hitAt(pointer.value) : flatHit.value)
);
