/** Asks for the whole model's threads, and holds the answer while it settles. */

import { computed, signal } from "@preact/signals";
import { askRun, Outdated, type PathsOptions, streamPaths, streamRun } from "../../api/client.ts";
import type { Recipe, RunSummary } from "../../api/types.ts";
import { delay } from "../../basics/waiting.ts";
import { predicts } from "../../model/parts.ts";
import { source } from "../edits/state.ts";
import { explain, isFault } from "../faults.ts";
import type { Live } from "../inspector.ts";
import { resource } from "../resource.ts";
import { wrapping } from "../run.ts";
import { predictingPosition, shown, shownRun, stale } from "../shown.ts";
import { against, inVocabulary, toward, unrivalled } from "../trace/state.ts";
import { rankedBy, showsCircuit, wholeModel } from "./link.ts";
import type { Paths } from "./threads.ts";
import { isBare } from "../../model/task.ts";
import { PREDICTS_NOTHING } from "../../model/roles/answers.ts";

/** An answer, with all that it is an answer to. */
export interface Found {
  shown: Live;
  answer: Paths;
  options: PathsOptions;
  /** The second prompt, if it patches. */
  second: Recipe | null;
}

const TYPING_MS = 300;

/** Why this model has no threads to show. */
export const whyNone = computed(() => {
  if (!shown.value) return null;
  if (isBare(shown.value.model)) {
    return "This is one block alone. It predicts no word, so there is no answer to follow.";
  }
  if (!shown.value.run) {
    return "A blueprint has no weights, so it has no threads to measure. Run a model to see them.";
  }
  return showsCircuit.value && !predicts(shown.value.model)
    ? `${PREDICTS_NOTHING} So it has no circuit.`
    : null;
});

/** Threads are ranked by their effect on an answer. A model that gives none shows its attention. */
export const needsWord = computed(() =>
  rankedBy.value !== "attention" && !!shown.value && predicts(shown.value.model)
);
const secondText = computed(() =>
  needsWord.value && rankedBy.value === "patch" ? source.value : ""
);

const question = computed(() => {
  const run = shownRun.value;
  if (!wholeModel.value || showsCircuit.value || !run || whyNone.value) return null;
  const pair = needsWord.value
    ? { toward: toward.value, against: unrivalled.value ? "none" : against.value }
    : null;
  return { run, position: predictingPosition.value, pair, text: secondText.value };
});

type Question = NonNullable<typeof question.value>;

async function pairOf({ run, position, pair }: Question, abort: AbortSignal) {
  if (!pair) return { mode: "attention" as const };
  const alone = pair.against === "none";
  const [word, rival] = [pair.toward, alone ? null : pair.against as number].map(inVocabulary);
  if (word === null && rival === null && !alone) return {};
  const top = await askRun(run, "top", { position, count: 2, temperature: 1 }, abort);
  const other = (not: number | null) => top.find(({ id }) => id !== not)!.id;
  const own = word ?? top[0].id;
  return {
    toward: own,
    against: alone ? null : rival !== null && rival !== own ? rival : other(own),
  };
}

const latest = signal<Found & { asked: Question } | null>(null);
const refused = signal<{ asked: Question; message: string } | null>(null);
const cancelled = signal<Question | null>(null);

/** So that only a change to the second prompt waits for the next keystroke. */
let lastText = "";

async function ask(asked: Question, live: Live, abort: AbortSignal): Promise<void> {
  const { run, position, text } = asked;
  const { model, positions, target } = live.recipe;
  const second = text ? { model, prompt: text, ...wrapping.peek(), target, positions } : null;
  const typed = text && text !== lastText;
  lastText = text;
  if (typed) await delay(TYPING_MS, abort);
  const from: RunSummary | null = second && await streamRun(second, abort);
  const options = { position, ...await pairOf(asked, abort), source: from?.id };
  const tell = (answer: Paths) =>
    abort.aborted || (latest.value = { asked, shown: live, answer, options, second });
  tell(await streamPaths(run, options, from, tell, abort));
}

/** A new run comes first, so nothing is measured of one that is on its way out. */
const asking = resource((abort) => {
  const asked = question.value;
  if (!asked || stale.value || cancelled.value === asked) return null;
  refused.value = null;
  return ask(asked, shown.peek() as Live, abort).catch((error: Error) => {
    if (abort.aborted || error instanceof Outdated || isFault(error)) throw error;
    refused.value = { asked, message: explain(error) };
  });
});

/** The last answer. It stays until the next question has its first. */
export const found = computed((): Found | null => {
  asking.value;
  return question.value && latest.value;
});

/** `found` is of an earlier run, token or pair. */
export const behind = computed(() => stale.value || latest.value?.asked !== question.value);

/** Why the question has no answer. */
export const refusal = computed(() =>
  refused.value?.asked === question.value ? refused.value.message : null
);

export const progress = computed(() => {
  if (!question.value || refusal.value) return null;
  if (!behind.value && found.value!.answer.settled) return "settled";
  return cancelled.value === question.value ? "cancelled" : "measuring";
});

export function cancel(): void {
  cancelled.value = question.value;
}

export function resume(): void {
  cancelled.value = null;
}
