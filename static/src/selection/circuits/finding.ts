/** Asks for the circuit between the prompt and the second prompt, and holds it while it grows. */

import { computed, effect, signal } from "@preact/signals";
import { outdatings, streamCircuit } from "../../api/client.ts";
import type { ServerEvent } from "../../api/events.ts";
import type { ModelDescription, Schemas } from "../../api/types.ts";
import { delay } from "../../basics/waiting.ts";
import { source } from "../edits/state.ts";
import { explain, isFault } from "../faults.ts";
import { showsCircuit } from "../paths/link.ts";
import { whyNone } from "../paths/measuring.ts";
import { resource } from "../resource.ts";
import { wrapping } from "../run.ts";
import { shown, stale } from "../shown.ts";
import type { Pair } from "../sweeps/pairs.ts";
import { morePairs, rival, word } from "../sweeps/state.ts";
import { edgeCount, MOST_EDGES } from "./link.ts";

export type Answer = Schemas["CircuitResult"];
export type Edge = Schemas["Edge"];
export type Node = Schemas["Node"];

export interface Found {
  question: string;
  model: ModelDescription;
  answer: Answer;
}

const TYPING_MS = 300;
const KEPT = 20;

/** The recipe, as JSON. `lesson/circuits.py` makes the same of a link. */
export const question = computed(() => {
  if (!showsCircuit.value || !shown.value?.run || whyNone.value || !source.value) return null;
  const { model, positions: _, edits: __, ...prompt } = shown.value.recipe;
  const wrapped = (prompt: string) => ({ prompt, ...wrapping.value });
  const spoilt = (pair: Omit<Pair, "prompt">) => ({
    source: wrapped(pair.source),
    toward: pair.word || word.value || undefined,
    against: pair.rival || undefined,
  });
  const pairs = [
    { ...prompt, ...spoilt({ source: source.value, word: word.value, rival: rival.value }) },
    ...morePairs.value.map((pair) => ({ ...wrapped(pair.prompt), ...spoilt(pair) })),
  ];
  return JSON.stringify({ model, pairs });
});

const latest = signal<Found | null>(null);
const refused = signal<{ question: string; message: string } | null>(null);
const cancelled = signal<string | null>(null);
/** How many pairs have been scored. */
export const pairsDone = signal(0);

/** So that Back shows a circuit again at no cost. The newest is last. */
const finished = new Map<string, Found>();
effect(() => void (outdatings.value, finished.clear()));

async function ask(question: string, model: ModelDescription, abort: AbortSignal): Promise<void> {
  const tell = (answer: Answer) => abort.aborted || (latest.value = { question, model, answer });
  function onEvent({ event, data }: ServerEvent) {
    if (abort.aborted) return;
    if (event === "pairs") pairsDone.value = (data as { done: number }).done;
    if (event === "edges") tell(data as Answer);
    if (event !== "point") return;
    const { answer } = latest.peek()!;
    tell({ ...answer, curve: [...answer.curve, data as Schemas["Faithfulness"]] });
  }
  pairsDone.value = 0;
  await delay(TYPING_MS, abort);
  const answer = await streamCircuit(JSON.parse(question), onEvent, abort);
  finished.set(question, { question, model, answer });
  if (finished.size > KEPT) finished.delete([...finished.keys()][0]);
  tell(answer);
}

const asking = resource((abort) => {
  const asked = question.value;
  if (!asked || stale.value || cancelled.value === asked) return null;
  refused.value = null;
  if (finished.has(asked)) {
    latest.value = finished.get(asked)!;
    return null;
  }
  return ask(asked, shown.peek()!.model, abort).catch((error: Error) => {
    if (abort.aborted || isFault(error)) throw error;
    refused.value = { question: asked, message: explain(error) };
  });
});

/** The last answer for the model on screen. It stays until the next question has its first. */
export const found = computed(() => {
  asking.value;
  return question.value && latest.value?.model.id === shown.value!.model.id ? latest.value : null;
});

/** `found` is of other prompts or words. */
export const behind = computed(() => stale.value || latest.value?.question !== question.value);

export const refusal = computed(() =>
  refused.value?.question === question.value ? refused.value.message : null
);

export const progress = computed(() => {
  if (!question.value || refusal.value) return null;
  const answer = !behind.value && found.value?.answer;
  if (answer && answer.curve.length === answer.counts.length) return "settled";
  return cancelled.value === question.value ? "cancelled" : "measuring";
});

export const cancel = () => void (cancelled.value = question.value);
export const resume = () => void (cancelled.value = null);

export interface Drawn extends Found {
  /** The numbers of edges that can be drawn. Each one's faithfulness gets measured. */
  choices: number[];
  edges: Edge[];
  /** Of just those edges. `null` until it has been measured. */
  faithfulness: number | null;
}

/** Unless told, it draws the fewest edges in this range that keep half of the difference. */
const [FEWEST, LEGIBLE] = [20, 200];

export const drawn = computed((): Drawn | null => {
  if (!found.value) return null;
  const { counts, edges, curve } = found.value.answer;
  const choices = counts.filter((count) => count <= MOST_EDGES);
  const half = curve.find(({ edges, faithfulness }) =>
    edges >= FEWEST && edges <= LEGIBLE && (faithfulness ?? 0) >= 0.5
  );
  const wanted = edgeCount.value ?? half?.edges ?? FEWEST;
  const count = choices.findLast((own) => own <= wanted) ?? choices[0];
  const faithfulness = curve.find((point) => point.edges === count)?.faithfulness ?? null;
  return { ...found.value, choices, edges: edges.slice(0, count), faithfulness };
});
