/** What to sweep, which the address holds, and the sweep itself, which a press or a link starts. */

import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { outdatings, streamSweep } from "../../api/client.ts";
import type { SweepRecipe, SweepResult } from "../../api/types.ts";
import { predicts } from "../../model/parts.ts";
import type { Edit } from "../edits/edit.ts";
import { baseline, edits, source, tool } from "../edits/state.ts";
import { type Live, mode } from "../inspector.ts";
import { typePrompt, typeTarget } from "../actions.ts";
import { fromBaseline, sourceModel } from "../baseline.ts";
import { explain } from "../faults.ts";
import { linked, openings, typedText } from "../linked.ts";
import { modelId, recipe, wrapping } from "../run.ts";
import { shown, shownRun, stale } from "../shown.ts";
import { until } from "../../basics/waiting.ts";
import { axisOf, choices, measure, partsOf, values, valuesOf } from "./choices.ts";
import type { ExamplePair } from "./examples.ts";
import { type Pair, pairList } from "./pairs.ts";

// With the page's prompt and the second prompt, these make pair 0.
export const word = linked<string>("word", "", typedText);
export const rival = linked<string>("rival", "", typedText);
export const morePairs = linked<Pair[]>("pairs", [], pairList);
/** Sweep on top of the edits. Otherwise making a cell's edit would put the map out of date. */
export const withEdits = linked("sweep_edited", false);
/** The map of these settings is on screen, or on its way. */
export const mapped = linked("swept", false);

/** What is measured when no word is given. */
export const likeliest = computed(() => (baseline.value ?? shownRun.value)?.top[0]);

/** `toward` is for each pair that names no word of its own. */
function recipeFor(toward: string | number): SweepRecipe {
  const { model, positions, edits, ...prompt } = recipe.value!;
  const { target } = prompt;
  const wrapped = (prompt: string) => ({
    prompt,
    ...wrapping.value,
    ...target != null && { target },
  });
  const patches = values.value === "patch";
  const across = patches && sourceModel.value;
  const measured = (pair: Omit<Pair, "prompt">) => ({
    ...patches && !across && { source: wrapped(pair.source) },
    ...measure.value === "answer" &&
      { toward: pair.word || toward, ...pair.rival && { against: pair.rival } },
  });
  const pairs = [
    { ...prompt, ...measured({ source: source.value, word: word.value, rival: rival.value }) },
    ...morePairs.value.map((pair) => ({ ...wrapped(pair.prompt), ...measured(pair) })),
  ];
  const settings = { positions, edits: withEdits.value ? edits : undefined };
  return { model, ...choices.value, pairs, ...settings, ...across && { source_model: across } };
}

export const wanted = computed((): SweepRecipe | null => {
  const toward = word.value || likeliest.value?.id;
  return recipe.value && toward !== undefined ? recipeFor(toward) : null;
});

/** Names the sweep that is set up. Unlike `wanted`, it does not wait for the likeliest token. */
const settings = computed(() =>
  recipe.value && ("prompt" in recipe.value || "ids" in recipe.value)
    ? JSON.stringify(recipeFor(word.value))
    : null
);

/** Until then, the likeliest token is that of an earlier run. */
const settled = computed(() =>
  !stale.value && shownRun.value !== null && (!shown.value!.recipe.edits || baseline.value !== null)
);

/** Rows and columns for each pair. Two sources that differ are swept in the encoder. */
export function sizeOf({ model, run }: Live, recipe: SweepRecipe): [number, number] {
  const [parts, [pair]] = [partsOf(model, recipe.kind), recipe.pairs];
  if (!parts.length) return [0, 0];
  const axis = axisOf(parts[0]);
  if (axis !== "token") return [parts.length, model.sizes[axis]];
  const differ = valuesOf(recipe) === "patch" && !!pair.source &&
    pair.prompt !== pair.source.prompt;
  const side = parts.filter((part) => part.on_source === differ);
  const rows = side.length ? side : parts;
  return [rows.length, (rows[0].on_source ? run.source : run.tokens).length];
}

/** Put a pair's spoilt prompt on the page, and the rest of it in the settings. */
export function setUp(pair: ExamplePair): void {
  batch(() => {
    typePrompt(pair.prompt);
    if (pair.target) typeTarget(pair.target);
    [source.value, word.value, rival.value] = [pair.source, pair.word, pair.rival];
    [morePairs.value, fromBaseline.value] = [[], false];
  });
}

export interface Swept extends SweepResult {
  recipe: SweepRecipe;
  settings: string;
  /** The recipe's, as the page holds them. */
  edits: Edit[];
}

/** Kept, so that Back and a lesson's views show a map again at no cost. The newest is first. */
const finished = signal<Swept[]>([]);
const KEPT = 100;
const refused = signal<{ settings: string; message: string } | null>(null);

export const isWanted = (sweep: Pick<Swept, "settings">) => sweep.settings === settings.value;

const ownMap = computed(() => finished.value.find(isWanted));

/** The sweep that is set up if it has run, or else the last of the model on screen. */
export const swept = computed(() =>
  [ownMap.value, finished.value[0]].find((each) => each?.recipe.model === shownRun.value?.model) ??
    null
);

/** Why the sweep as it is now set up could not be made. */
export const failure = computed(() =>
  refused.value && isWanted(refused.value) ? refused.value.message : null
);

/** The sweep under way, and how many of its rows are done: so many for each pair. */
export const progress = signal<{ recipe: SweepRecipe; settings: string; done: number } | null>(
  null,
);

/** The pair whose map is drawn, or `null` for the mean. */
export const drawnPair = signal<number | null>(null);

effect(() => {
  swept.value;
  drawnPair.value = null;
});

let running = new AbortController();

function stop(): void {
  running.abort();
  progress.value = null;
}

/** The settings that were cancelled or refused. Only a press tries them again. */
const givenUp = new Set<string>();

export function cancel(): void {
  if (progress.value) givenUp.add(progress.value.settings);
  stop();
}

// A map of weights that have since been replaced is of no run on screen.
effect(() => {
  if (!outdatings.value) return;
  stop();
  finished.value = [];
});

/** Resolves to `null` if it fails or is cancelled. */
export async function start(): Promise<Swept | null> {
  running.abort();
  running = new AbortController();
  const [asked, { signal }] = [{ recipe: wanted.value!, settings: settings.value! }, running];
  until(() => modelId.value !== asked.recipe.model, signal).then(stop, () => {});
  const under = withEdits.value ? edits.value : [];
  let done = 0;
  givenUp.delete(asked.settings);
  refused.value = null;
  progress.value = { ...asked, done };
  try {
    const onRow = () => signal.aborted || (progress.value = { ...asked, done: ++done });
    const sweep = { ...await streamSweep(asked.recipe, onRow, signal), ...asked, edits: under };
    finished.value = [sweep, ...finished.value].slice(0, KEPT);
    stop();
    return sweep;
  } catch (error) {
    if (signal.aborted) return null;
    refused.value = { ...asked, message: explain(error as Error) };
    cancel();
    return null;
  }
}

const panelOpen = computed(() =>
  mode.value === "edit" && tool.value === "sweep" &&
  (!shown.value || stale.value || predicts(shown.value.model))
);
/** The sweep that is set up is running. */
export const underWay = computed(() => !!progress.value && isWanted(progress.value));
const begun = computed(() => !!ownMap.value || underWay.value);

/** The settings whose map the last link asks for, until their sweep begins. */
const owed = signal<string | null>(null);
let opened = -1;

effect(() => {
  if (opened !== openings.value) {
    // A link's settings are not known until its model can run.
    if (settings.value === null) return;
    opened = openings.value;
    owed.value = mapped.value && !givenUp.has(settings.value) ? settings.value : null;
  }
  if (owed.value !== settings.value || !panelOpen.value || begun.value) owed.value = null;
  if (owed.value && settled.value) untracked(start);
  mapped.value = panelOpen.value && (begun.value || owed.value !== null);
});
