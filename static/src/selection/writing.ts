/** Letting the model write. It draws one token at a time, so new settings apply at once. */

import { batch, computed, signal } from "@preact/signals";
import { generate } from "../api/client.ts";
import { spelled } from "./edits/link.ts";
import { dropWritten, followTheLast, rewrite } from "./actions.ts";
import { rounded } from "./linked.ts";
import { spans, writtenCount } from "./origins.ts";
import { perform, problems } from "./resource.ts";
import { recipe, targetText } from "./run.ts";
import * as selection from "./selection.ts";
import { shown, stale } from "./shown.ts";
import { delay, until } from "../basics/waiting.ts";
import { isForced, type Stretch, writeAlike, type Writer } from "./writers.ts";

/** Each token stays at least this long, so that its threads can be seen. */
const PACE_MS = 300;
/** Longer where the eye has to follow them to the source and back. */
const TARGET_PACE_MS = 800;

/** Tokens still to write: infinitely many while playing. */
const owed = signal(0);
let writing = new AbortController();

export const playing = computed(() => owed.value === Infinity);

/** A translation or an answer is meant to be the likeliest one, until the user asks for a draw. */
export const greedy = computed(() => {
  const { temperature, top_k, top_p } = selection.chosenSampling();
  const untouched = temperature === 1 && !top_k && top_p === 1 && selection.seed.value === 0;
  return selection.greedy.value ?? (targetText.value !== null && untouched);
});

const draw = computed(() =>
  greedy.value || selection.temperature.value === 0
    ? { temperature: 0 }
    : { ...selection.chosenSampling(), seed: selection.seed.value }
);

/** What would write the next token. */
export const writer = computed((): Writer => {
  const { model, refusal } = shown.value ?? {};
  const edits = selection.edits.value.filter((_, at) => !refusal?.unfit.has(at))
    .map((edit) => ({ ...edit, length: undefined }));
  const { temperature, top_k, top_p, seed }: Writer = draw.value;
  const asLinked = (value?: number) => value && Number(rounded(value));
  return {
    temperature: asLinked(temperature),
    top_k,
    top_p: top_p === 1 ? undefined : asLinked(top_p),
    seed: seed || undefined,
    positions: selection.positions.value ? undefined : "off",
    revision: model?.id.startsWith("local/") ? model.revision?.slice(0, 8) : undefined,
    edits: spelled(edits) || undefined,
  };
});

/** The stretches of the text on screen. */
export const writtenBy = computed(() =>
  selection.writers.value.filter(({ start }) => start < spans.value[2] + writtenCount.value)
);

type Outdated = Stretch & { unknown?: true } | null;
let lastOutdated: Outdated = null;

/** The first of them that the model on screen, with these settings, might not have written. */
export const outdated = computed((): Outdated => {
  // Between two runs, the selection's edits are not yet those of the run on screen.
  if (stale.value) return lastOutdated;
  const [list, start] = [writtenBy.value, spans.value[2]];
  const stop = (at: number) => list[at + 1]?.start ?? start + writtenCount.value;
  const other = list.find((own, at) =>
    !isForced(own) && !writeAlike(shown.value!.model, own, writer.value, stop(at))
  );
  const isAltered = writer.value.edits || writer.value.positions;
  const untold = writtenCount.value && isAltered && (list[0]?.start ?? Infinity) > start;
  return lastOutdated = untold ? { start, unknown: true } : other ?? null;
});

/** Why the text on screen cannot go on. */
export const stopped = computed(() => {
  const { run, model } = shown.value ?? {};
  if (!run) return null;
  // A prompt may end in that token, as GPT-2's BOS alone does, and still be continued.
  if (run.ended && writtenCount.value) return "end";
  return run.tokens.length >= model!.sizes.position ? "context" : null;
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
    const by = writer.value;
    const [written] = await Promise.all([
      generate({ ...given, ...draw.value, max_tokens: 1 }, abort),
      playing.value && delay(target === undefined ? PACE_MS : TARGET_PACE_MS, abort),
    ]);
    if (recipe.value !== own || abort.aborted) return;
    rewrite(ids.length, written, by);
    own = recipe.value;
    owed.value--;
  }
}

/** Write this many more tokens. Quick presses add up. */
export function write(count: number): void {
  const idle = owed.value === 0;
  owed.value += count;
  if (!idle) return;
  writing = new AbortController();
  const { signal } = writing;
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
  writing.abort();
  owed.value = 0;
}

/** Write the text anew from where it is outdated: as much of it, or to its end if it had one. */
export function writeAgain(): void {
  if (!outdated.value || stale.value) return;
  pause();
  const start = Math.max(outdated.value.start, spans.value[2]);
  const count = stopped.value === "end" ? Infinity : shown.value!.run!.tokens.length - start;
  rewrite(start, []);
  write(count);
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
