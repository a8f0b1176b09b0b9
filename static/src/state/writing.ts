/** Letting the model write. It draws one token at a time, so new settings apply at once. */

import { batch, computed, signal } from "@preact/signals";
import { generate } from "../api/client.ts";
import { dropWritten, followTheLast, rewrite } from "./actions.ts";
import { spans, writtenCount } from "./origins.ts";
import { perform, problems } from "./resource.ts";
import { recipe, targetText } from "./run.ts";
import * as selection from "./selection.ts";
import { shown, stale } from "./shown.ts";
import { delay, until } from "./waiting.ts";

/** Each token stays at least this long, so that its threads can be seen. */
const PACE_MS = 300;
/** Longer where the eye has to follow them to the source and back. */
const TARGET_PACE_MS = 800;

/** Tokens still to write: infinitely many while playing. */
const owed = signal(0);
let writer = new AbortController();

export const playing = computed(() => owed.value === Infinity);

/** A translation or an answer is meant to be the likeliest one, until the user asks for a draw. */
export const greedy = computed(() => {
  const { temperature, top_k, top_p } = selection.sampling();
  const untouched = temperature === 1 && !top_k && top_p === 1 && selection.seed.value === 0;
  return selection.greedy.value ?? (targetText.value !== null && untouched);
});

/** Why the text on screen cannot go on. */
export const stopped = computed(() => {
  const { run, model } = shown.value ?? {};
  if (!run) return null;
  // A prompt may end in that token, as GPT-2's BOS alone does, and still be continued.
  if (run.ended && writtenCount.value) return "end";
  return run.tokens.length >= model!.spec.context ? "context" : null;
});

async function writeOwed(abort: AbortSignal): Promise<void> {
  let own = recipe.value;
  while (owed.value > 0) {
    await until(() => !stale.value || problems.value.length > 0, abort);
    // The user has typed, forced a token or changed the model.
    if (recipe.value !== own || stale.value || stopped.value || !shown.value?.run) return;
    const ids = shown.value.run.tokens.map((token) => token.id);
    const { model, positions, edits, target } = shown.value.recipe;
    const given = target === undefined
      ? { model, positions, edits, ids }
      : { ...shown.value.recipe, target: ids };
    const settings = greedy.value
      ? { temperature: 0 }
      : { ...selection.sampling(), seed: selection.seed.value };
    const [written] = await Promise.all([
      generate({ ...given, ...settings, max_tokens: 1 }, abort),
      playing.value && delay(target === undefined ? PACE_MS : TARGET_PACE_MS, abort),
    ]);
    if (recipe.value !== own || abort.aborted) return;
    rewrite(ids.length, written);
    own = recipe.value;
    owed.value--;
  }
}

/** Write this many more tokens. Quick presses add up. */
export function write(count: number): void {
  const idle = owed.value === 0;
  owed.value += count;
  if (!idle) return;
  writer = new AbortController();
  const { signal } = writer;
  perform(async () => {
    try {
      await writeOwed(signal);
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      if (!signal.aborted) owed.value = 0;
    }
  });
}

export function pause(): void {
  writer.abort();
  owed.value = 0;
}

/** Take back the last written token. */
export function stepBack(): void {
  pause();
  const ids = selection.ids.value;
  if (!ids) return;
  if (ids.length - 1 > spans.value[2] && writtenCount.value) return rewrite(ids.length - 1, []);
  batch(() => {
    dropWritten();
    followTheLast();
  });
}
