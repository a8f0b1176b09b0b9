/** From the selection to the picture, one derived step at a time. */

import { batch, computed, signal } from "@preact/signals";
import * as selection from "../state/selection.ts";
import { theme } from "../state/theme.ts";
import { drawBlock } from "./drawing/block.ts";
import { pick } from "./drawing/pick.ts";
import type { Choice } from "./drawing/shapes.ts";
import { cameraFor, type Point } from "./plan/camera.ts";
import { layOut, type Size } from "./plan/layout.ts";
import { subject } from "./recording.ts";
import { paletteFor } from "./render/palette.ts";

/** The canvas's size. The callouts stand to the right of it. */
export const viewport = signal<Size | null>(null);
export const pointer = signal<Point | null>(null);

export const options = computed(() => ({
  part: selection.part.value,
  firstToken: selection.firstToken.value,
  histogram: selection.histogram.value,
}));

export const layout = computed(() =>
  subject.value && viewport.value &&
  layOut(subject.value.layers, viewport.value, selection.explode.value)
);

export const drawing = computed(() =>
  layout.value && drawBlock(subject.value!, layout.value, options.value)
);

export const camera = computed(() =>
  layout.value && cameraFor(layout.value, selection.view.value, viewport.value!)
);

export const palette = computed(() => {
  theme.value;
  return paletteFor(subject.value?.model.spec.heads ?? 1);
});

export const hitAt = (point: Point) => drawing.value && pick(drawing.value, camera.value!, point);

export const hovered = computed(() => pointer.value && hitAt(pointer.value));

export function choose({ part, position, head, block }: Choice): void {
  batch(() => {
    if (part !== undefined) selection.part.value = part;
    if (position !== undefined) selection.position.value = position;
    if (head !== undefined) selection.head.value = head;
    if (block !== undefined) selection.block.value = block;
  });
}
