/** What the stage draws. It never mixes two runs, and its threads do not wait for its plates. */

import { computed, signal } from "@preact/signals";
import { fetchTensor } from "../api/client.ts";
import { resource } from "../state/resource.ts";
import { hovered, sampling, threads, view } from "../state/selection.ts";
import { shown } from "../state/shown.ts";
import { FAR } from "./drawing/cells.ts";
import type { Contents, Subject } from "./drawing/subject.ts";
import { lookingFrom } from "./drawing/threads.ts";
import { NARROW } from "./flat/sheet.ts";
import { showsFlat } from "./mode.ts";
import { layersOf } from "./plan/layers.ts";
import type { Size } from "./plan/layout.ts";
import { loadContents, loadLooks } from "./recording.ts";

/** Plates that come within this time are drawn with the threads, which saves a flicker. */
const GRACE_MS = 120;
/** Up to this many tokens, a head's whole pattern is small enough to keep for hovers. */
const MOST_KEPT = 512;
const PENDING: Contents = { rows: new Map(), stream: new Map(), top: [], sampling: "" };

export const stageSize = signal<Size | null>(null);
/** The flat view turns its words on their sides, so only the 3D one runs short of room. */
const room = computed(() => {
  const width = stageSize.value?.width ?? NARROW;
  return width > 1400 ? 1.5 : width < NARROW && !showsFlat.value ? 0.5 : 1;
});
const near = computed(() => view.value.zoom > FAR);

const outline = resource((abort) => {
  const source = shown.value;
  if (!source) return null;
  const { model, block } = source;
  return loadLooks(source, { weighted: threads.value === "carried", room: room.value }, abort)
    .then((looks) => ({ source, model, block, layers: layersOf(model, block), looks }));
});

const filled = resource((abort) => {
  const from = outline.value;
  if (!from?.looks) return null;
  const wanted = { near: near.value, room: room.value, settings: sampling() };
  return loadContents(from.source, from.layers, from.looks, wanted, abort)
    .then((contents) => ({ from, contents }));
});

const overdue = resource(() => {
  const from = outline.value;
  return new Promise<typeof from>((resolve) => setTimeout(resolve, GRACE_MS, from));
});

const contents = computed(() => {
  if (filled.value && filled.value.from === outline.value) return filled.value.contents;
  return overdue.value === outline.value || !outline.value?.looks ? PENDING : null;
});

let latest: Subject | null = null;

export const subject = computed(() => {
  if (!outline.value || !contents.value) return latest;
  const { looks, ...rest } = outline.value;
  return latest = { ...rest, recording: looks && { ...looks, ...contents.value } };
});

/** The threads are those of the selection that the rest of the page shows. */
export const current = computed(() => subject.value?.source === shown.value);
/** And so are the plates and bars. */
export const complete = computed(() => current.value && subject.value?.recording?.rows.size !== 0);

const everyLook = resource((abort) => {
  const from = filled.value?.from;
  if (!from?.looks?.gaps.length || from.looks.tokens.length > MOST_KEPT) return null;
  const [name, index] = [`blocks.${from.block}.attn.pattern`, `${from.looks.head}`];
  return fetchTensor(from.source.run!, name, { index }, abort)
    .then((pattern) => ({ source: from.source, pattern }));
});

/** Whose threads are drawn: the hovered token's, or else the followed one's. */
export const looks = computed(() => {
  const [drawn, kept] = [subject.value, everyLook.value];
  if (!drawn?.recording || hovered.value === null) return drawn?.recording ?? null;
  const pattern = kept?.source === drawn.source ? kept.pattern : null;
  return lookingFrom(drawn.recording, hovered.value, pattern);
});
