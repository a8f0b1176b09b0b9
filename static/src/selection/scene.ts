/** Which of its forms the stage takes. */

import { computed, signal } from "@preact/signals";
import type { Stack } from "../model/parts.ts";
import { linked, oneOf } from "./linked.ts";
import { flat } from "./selection.ts";

/** The browser gave no WebGL context, or took it back. */
export const webglFailed = signal(false);

const RETRY_MS = 3000;
const MOST_RETRIES = 3;
const losses = signal(0);
const retrying = signal(false);

/** A driver's reset or a starved GPU takes a context away, and a new one can usually be had. */
export function loseWebgl(): void {
  webglFailed.value = true;
  retrying.value = ++losses.value <= MOST_RETRIES;
  if (retrying.value) setTimeout(() => retrying.value = webglFailed.value = false, RETRY_MS);
}

export const webglTrouble = computed(() =>
  retrying.value
    ? "WebGL was lost: trying again"
    : losses.value
    ? "WebGL was lost. Choose 3D to retry"
    : "No WebGL, so drawn flat"
);

export const showsFlat = computed(() => flat.value || webglFailed.value);

/** The selected part takes the stage alone, and the panels are put away. */
export const focus = linked("focus", false);

/** The block under the pointer, which a click would choose. */
export const aimedAt = signal<{ stack: Stack; block: number } | null>(null);

export const trueScale = linked("scale", false);

/** What colours the plates, unless the difference from the unedited run does. */
export const plates = linked("plates", "value", oneOf("value", "gradient", "product"));

/** A pass that is played slowly: forward or backward, and the last part that it has reached. */
export interface Flow {
  upward: boolean;
  front: string;
}

export const flow = signal<Flow | null>(null);
