/** Letting the model write. It draws one token at a time, so new settings apply at once. */

import { batch, computed, signal } from "@preact/signals";
import { generateToken } from "../api/client.ts";
import { dropWritten, rewrite } from "./actions.ts";
import { spans, writtenCount } from "./origins.ts";
import { perform, problems } from "./resource.ts";
import { recipe } from "./run.ts";
import * as selection from "./selection.ts";
import { shown, stale } from "./shown.ts";
import { delay, until } from "./waiting.ts";

/** Each token stays at least this long, so that its threads can be seen. */
const PACE_MS = 300;

/** Tokens still to write: infinitely many while playing. */
const owed = signal(0);
let writer = new AbortController();

export const playing = computed(() => owed.value === Infinity);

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
    const { model, positions, edits } = shown.value.recipe;
    const settings = { ...selection.sampling(), seed: selection.seed.value };
    const [token] = await Promise.all([
      generateToken({ model, positions, edits, ids, ...settings }, abort),
      playing.value && delay(PACE_MS, abort),
    ]);
    if (recipe.value !== own || abort.aborted) return;
    rewrite(ids.length, [token!.id]);
    own = recipe.value;
    owed.value--;
  }
}

/** Write this many more tokens. Quick presses add up. */
export function write(count: number): void {
  const idle = owed.value === 0;
  owed.value += count;
  if (!idle) return;
  const { signal } = writer = new AbortController();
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
    selection.position.value = null;
  });
}
