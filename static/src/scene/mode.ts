/** Which of its forms the stage takes. */

import { computed, signal } from "@preact/signals";
import { linked } from "../state/linked.ts";
import { flat } from "../state/selection.ts";

/** The browser gave no WebGL context, or took it back. */
export const webglFailed = signal(false);

export const showsFlat = computed(() => flat.value || webglFailed.value);

export const trueScale = linked("scale", false);
