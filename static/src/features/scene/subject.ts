/** What the stage draws. It never mixes two runs, and its threads do not wait for its plates. */

import { computed, signal } from "@preact/signals";
import { backend, can } from "../../api/backend.ts";
import { fetchPart } from "../../api/client.ts";
import { outputPart } from "../../model/parts.ts";
import { openedFor } from "../../model/plan/towers.ts";
import { baselineRun, hasBaseline } from "../../selection/baseline.ts";
import { baseline, difference } from "../../selection/edits/state.ts";
import { resource } from "../../selection/resource.ts";
import { hovered, threads, view } from "../../selection/selection.ts";
import {
  lagging,
  predictingPosition,
  sampling,
  shown,
  shownPart,
  shownRun,
} from "../../selection/shown.ts";
import { explanation, goal, goalState, outputGoal, steps } from "../../selection/trace/state.ts";
import { FAR } from "./drawing/cells.ts";
import { asFarAs } from "./drawing/flow.ts";
import type { Contents, Subject } from "./drawing/subject.ts";
import { lookingFrom } from "./drawing/weighing.ts";
import { NARROW } from "./flat/sheet.ts";
import { flow, focus, plates, showsFlat } from "../../selection/scene.ts";
import type { Size } from "./plan/layout.ts";
import { loadContents, loadFrame, loadLooks } from "./recording.ts";
import { planOf, tokensOf } from "./plan/sites.ts";

/** Plates that come within this time are drawn with the threads, which saves a flicker. */
export const GRACE_MS = 120;
/** Up to this many tokens, a head's whole pattern is small enough to keep for hovers. */
const MOST_KEPT = 512;
const TIGHT = 860;
/** The width that scene.css gives them. */
const CALLOUTS = 198;
const PENDING: Contents = { rows: new Map(), stream: new Map(), top: [], sampling: "" };

export const stageSize = signal<Size | null>(null);
/** The flat view turns its words on their sides, so only the 3D one runs short of room. */
const room = computed(() => {
  const width = stageSize.value?.width ?? NARROW;
  if (focus.value) return width < 500 ? 5 / 12 : width < 800 ? 2 / 3 : 1;
  return width > 1400 ? 1.5 : width < NARROW && !showsFlat.value ? 0.5 : 1;
});
/** On a laptop, as many bars would cut the longer words short. */
const tight = computed(() => (stageSize.value?.width ?? TIGHT) < TIGHT && !showsFlat.value);
const space = () => ({ room: room.value, tight: tight.value });
/** The 3D view's size, rounded down, so that a resize seldom chooses the columns again. */
const [width, height] = [
  computed(() =>
    Math.max(Math.floor(((stageSize.value?.width ?? TIGHT) - CALLOUTS) / 10) * 10, 360)
  ),
  computed(() => Math.max(Math.floor((stageSize.value?.height ?? 0) / 100) * 100, 500)),
];
const viewport = () =>
  showsFlat.value || focus.value ? null : { width: width.value, height: height.value };
const near = computed(() => view.value.zoom > FAR || focus.value);

const compared = computed(() =>
  !difference.value ? null : hasBaseline.value ? baselineRun.value?.run ?? null : baseline.value
);
/** The plates show the difference, which comes before a gradient. */
export const comparing = computed(() =>
  difference.value && (hasBaseline.value || !!shown.value?.recipe.edits)
);

/** `null` where nothing is predicted, or a lesson's file lacks this one's gradient. */
const slopeMeasure = computed(() => {
  const [run, pair] = [shownRun.value, outputGoal.value];
  if (!run || !pair || goalState.value !== "current") return null;
  const measure = { ...pair, position: predictingPosition.value };
  const name = outputPart(shown.value!.model, "logits")!.name;
  return backend.holds(`runs/${run.id}/gradients/${name}`, measure) ? measure : null;
});

const explained = computed(() => {
  if (focus.value) return null;
  const [cell, last] = [explanation.value, steps.value.at(-1)];
  // The last step's arithmetic stays in `explanation` until the next one's arrives.
  const current = cell?.name === last?.name && `${cell?.index}` === `${last?.index}`;
  return cell && last ? (current ? cell : undefined) : null;
});

const opened = computed(() =>
  shown.value && openedFor(shown.value.model, shown.value, shownPart.value).sublayer
);

/** Everything that the drawing depends on. `undefined` while a part of it is still to come. */
const asked = computed(() => {
  const [source, measure] = [shown.value, threads.value];
  if (!source) return null;
  const quantity = comparing.value || plates.value === "value" ? null : plates.value;
  const awaited = comparing.value && !compared.value || quantity && goalState.value === "awaited";
  if (awaited || explained.value === undefined) return;
  const place = { stack: source.stack, block: source.block, sublayer: opened.value! };
  const plan = planOf(source.model, place, source.run && explained.value, steps.peek().at(-2));
  const towards = measure === "effect" ? goal.value : null;
  const sloped = quantity && slopeMeasure.value && { quantity, measure: slopeMeasure.value };
  return { source, place, ...plan, measure, goal: towards, baseline: compared.value, sloped };
});

const framed = resource((abort) => {
  const from = asked.value;
  if (!from) return from === null ? null : new Promise<never>(() => {});
  const wanted = tokensOf(from.trace);
  return loadFrame(from.source, { ...from, ...space(), viewport: viewport(), wanted }, abort)
    .then((frame) => ({ from, frame }));
});

const outline = resource(async (abort) => {
  if (!framed.value) return null;
  const { from, frame } = framed.value;
  return { from, frame, looks: frame && await loadLooks(from.source, frame, from.baseline, abort) };
});

export const filled = resource((abort) => {
  const { from, frame } = framed.value ?? {};
  if (!from || !frame) return null;
  const { source, layers, baseline, sloped } = from;
  const wanted = { near: near.value, ...space(), settings: sampling(), baseline, sloped };
  return loadContents(source, layers, frame, wanted, abort)
    .then((contents) => ({ from, frame, wanted, contents }));
});

const overdue = resource(() => {
  const from = outline.value;
  return new Promise<typeof from>((resolve) => setTimeout(resolve, GRACE_MS, from));
});

const contents = computed(() => {
  if (filled.value && filled.value.frame === outline.value?.frame) return filled.value.contents;
  return overdue.value === outline.value || !outline.value?.looks ? PENDING : null;
});

let latest: Subject | null = null;

const loaded = computed(() => {
  const overtaken = outline.value?.frame !== framed.value?.frame;
  if (!outline.value || !contents.value || overtaken) return latest;
  const { looks, from: source } = outline.value;
  const { layers, trace, source: { model }, place: { stack, block, sublayer } } = source;
  return latest = {
    source,
    model,
    stack,
    block,
    sublayer,
    layers,
    trace,
    recording: looks && { ...looks, ...contents.value },
  };
});

export const subject = computed(() =>
  loaded.value && flow.value ? asFarAs(loaded.value, flow.value) : loaded.value
);

/** The threads are those of the selection. */
export const current = computed(() =>
  !lagging.value && !!subject.value && subject.value.source === asked.value
);
/** And so are the plates and bars. */
export const complete = computed(() => current.value && loaded.value?.recording?.rows.size !== 0);

/** Said where a gradient was asked for, and the plates show values. */
export const slopeLacking = computed(() => {
  const recording = subject.value?.recording;
  const lacks = current.value && recording && !recording.slope && !recording.before;
  return lacks && plates.value !== "value"
    ? `No gradient ${can("run") ? "here" : "is saved for this"}`
    : null;
});

const everyLook = resource((abort) => {
  const { from, frame } = filled.value ?? {};
  if (!from || !frame?.gaps.length || frame.cross || frame.tokens.length > MOST_KEPT) return null;
  return fetchPart(from.source.run!, from.source.pattern, { index: `${frame.head}` }, abort)
    .then((pattern) => ({ source: from, pattern }));
});

/** Whose threads are drawn: the hovered token's, or else the followed one's. */
export const looks = computed(() => {
  const [drawn, kept] = [subject.value, everyLook.value];
  if (!drawn?.recording || drawn.trace || hovered.value === null) return drawn?.recording ?? null;
  const pattern = kept?.source === drawn.source ? kept.pattern : null;
  return lookingFrom(drawn.recording, hovered.value, pattern);
});
