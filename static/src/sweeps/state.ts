/** What to sweep, which the address holds, and the sweep itself, which only a press starts. */

import { batch, computed, effect, signal } from "@preact/signals";
import { outdatings, streamSweep } from "../api/client.ts";
import type { SweepRecipe, SweepResult } from "../api/types.ts";
import { baseline, source } from "../edits/state.ts";
import type { Live } from "../panels/inspector/state.ts";
import { typePrompt, typeTarget } from "../state/actions.ts";
import { linked, oneOf, typedText } from "../state/linked.ts";
import { modelId, recipe, wrapping } from "../state/run.ts";
import { shownRun } from "../state/shown.ts";
import { until } from "../state/waiting.ts";
import type { ExamplePair } from "./examples.ts";
import { type Pair, pairList } from "./pairs.ts";

export const KINDS = ["patch_heads", "ablate_heads", "patch_stream"] as const;
export const kind = linked("sweep", "patch_heads", oneOf(...KINDS));

// With the page's prompt and the second prompt, these make pair 0.
export const word = linked<string>("word", "", typedText);
export const rival = linked<string>("rival", "", typedText);
export const morePairs = linked<Pair[]>("pairs", [], pairList);
/** Sweep on top of the edits. Otherwise making a cell's edit would put the map out of date. */
export const withEdits = linked("sweep_edited", false);

/** What is measured when no word is given. */
export const likeliest = computed(() => (baseline.value ?? shownRun.value)?.top[0]);

export const wanted = computed((): SweepRecipe | null => {
  const toward = word.value || likeliest.value?.id;
  if (!recipe.value || toward === undefined) return null;
  const { model, positions, edits, ...prompt } = recipe.value;
  const { target } = prompt;
  const wrapped = (prompt: string) => ({
    prompt,
    ...wrapping.value,
    ...target != null && { target },
  });
  const measured = (pair: Omit<Pair, "prompt">) => ({
    ...kind.value !== "ablate_heads" && { source: wrapped(pair.source) },
    toward: pair.word || toward,
    ...pair.rival && { against: pair.rival },
  });
  const pairs = [
    { ...prompt, ...measured({ source: source.value, word: word.value, rival: rival.value }) },
    ...morePairs.value.map((pair) => ({ ...wrapped(pair.prompt), ...measured(pair) })),
  ];
  return { model, kind: kind.value, pairs, positions, edits: withEdits.value ? edits : undefined };
});

/** Rows and columns for each pair. Two sources that differ are swept in the encoder. */
export function sizeOf(
  { model, run }: Live,
  { kind, pairs: [pair] }: SweepRecipe,
): [number, number] {
  const { spec, attentions } = model;
  if (kind !== "patch_stream") return [attentions.length, spec.heads];
  return spec.encoder_blocks && pair.prompt !== pair.source?.prompt
    ? [spec.encoder_blocks, run.source.length]
    : [spec.blocks, run.tokens.length];
}

/** Put a pair's spoilt prompt on the page, and the rest of it in the settings. */
export function setUp(pair: ExamplePair): void {
  batch(() => {
    typePrompt(pair.prompt);
    if (pair.target) typeTarget(pair.target);
    [source.value, word.value, rival.value] = [pair.source, pair.word, pair.rival];
    morePairs.value = [];
  });
}

export interface Swept extends SweepResult {
  recipe: SweepRecipe;
}

const finished = signal<Swept | null>(null);
const refused = signal<{ recipe: SweepRecipe; message: string } | null>(null);

export const isWanted = (recipe: SweepRecipe) =>
  JSON.stringify(recipe) === JSON.stringify(wanted.value);

/** The last sweep of the model on screen. */
export const swept = computed(() =>
  finished.value?.recipe.model === shownRun.value?.model ? finished.value : null
);

/** Why the sweep as it is now set up could not be made. */
export const failure = computed(() =>
  refused.value && isWanted(refused.value.recipe) ? refused.value.message : null
);

/** The sweep under way, and how many of its rows are done: so many for each pair. */
export const progress = signal<{ recipe: SweepRecipe; done: number } | null>(null);

/** The pair whose map is drawn, or `null` for the mean. */
export const drawnPair = signal<number | null>(null);

let running = new AbortController();

export function cancel(): void {
  running.abort();
  progress.value = null;
}

// A map of weights that have since been replaced is of no run on screen.
effect(() => {
  if (!outdatings.value) return;
  cancel();
  finished.value = null;
});

/** Resolves to `null` if it fails or is cancelled. */
export async function start(): Promise<Swept | null> {
  cancel();
  running = new AbortController();
  const [recipe, { signal }] = [wanted.value!, running];
  until(() => modelId.value !== recipe.model, signal).then(cancel, () => {});
  let done = 0;
  refused.value = null;
  progress.value = { recipe, done };
  try {
    const onRow = () => signal.aborted || (progress.value = { recipe, done: ++done });
    const result = await streamSweep(recipe, onRow, signal);
    batch(() => {
      finished.value = { ...result, recipe };
      drawnPair.value = null;
    });
    return finished.value;
  } catch (error) {
    if (!signal.aborted) refused.value = { recipe, message: (error as Error).message };
    return null;
  } finally {
    if (!signal.aborted) cancel();
  }
}
