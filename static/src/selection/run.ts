/** From the selected model and prompt to a finished run. */

import { computed, effect, signal, untracked } from "@preact/signals";
import { forgetAnswers } from "../api/cache.ts";
import { askModel, fetchModel, isDesign, outdatings, streamRun } from "../api/client.ts";
import { hasEncoder } from "../model/parts.ts";
import { returns } from "../api/patience.ts";
import type { BlockEvent, ModelDescription, Recipe } from "../api/types.ts";
import { asRecipe, type Wrapping } from "./edits/edit.ts";
import { unfitEdits } from "./edits/fitting.ts";
import { catalogue, followSaves, introduce, models, summaryOf } from "./catalogue.ts";
import { problems, resource, retry } from "./resource.ts";
import * as selection from "./selection.ts";
import { delay } from "../basics/waiting.ts";

/** Built in, and so always ready, but a shared server may not offer it. */
export const FALLBACK_MODEL = "tiny";

/** A model that runs at once, if there is one. */
export const readyModel = computed(() =>
  [summaryOf(FALLBACK_MODEL), summaryOf(catalogue.value?.default ?? null), ...models.value]
    .find((summary) => summary?.state === "ready")
);

/** The selected model. Until the user picks one: the server's default, once that can run. */
export const modelId = computed(() => {
  if (!catalogue.value) return null;
  const [chosen, preferred] = [selection.model.value, catalogue.value.default];
  if (chosen !== null) return summaryOf(chosen)?.id ?? chosen;
  return summaryOf(preferred)?.state === "ready" ? preferred : readyModel.value?.id ?? preferred;
});

export const promptText = computed(() =>
  selection.prompt.value ?? summaryOf(modelId.value)?.prompt ?? ""
);

/** `null` for a model without an encoder. */
export const targetText = computed(() => {
  const opening = summaryOf(modelId.value)?.target ?? null;
  return opening === null ? null : selection.target.value ?? opening;
});

const runnable = computed(() => summaryOf(modelId.value)?.state === "ready");

const isInstruct = computed(() => summaryOf(modelId.value)?.chat ?? false);

/** Whether the prompt is wrapped in the model's chat template. */
export const chatting = computed(() => selection.chat.value ?? isInstruct.value);

/** What is added around the typed text, and around any second prompt too. */
export const wrapping = computed((): Wrapping => {
  const [bos, pair] = [selection.bos.value, selection.pair.value];
  return chatting.value ? { chat: true } : { ...bos !== null && { bos }, ...pair && { pair } };
});

/** Ids do not say which of them were typed, so that travels beside their recipe. */
export const spansOf = new WeakMap<Recipe, number[]>();

/** With neither a prompt nor ids, it asks for a blueprint. */
export const recipe = computed((): Recipe | null => {
  const [model, ids] = [modelId.value, selection.ids.value];
  if (model === null) return null;
  if (!runnable.value) return { model };
  const written = targetText.value === null ? null : ids ?? targetText.value;
  const listed = selection.edits.value.map((edit) => asRecipe(edit, wrapping.value, written));
  const edits = {
    ...!selection.positions.value && { positions: false },
    ...listed.length > 0 && { edits: listed },
  };
  const [typed, target] = [{ prompt: promptText.value, ...wrapping.value }, targetText.value];
  const exact = selection.prompt.value === null && selection.sourceIds.value;
  const source = exact ? { ids: exact } : typed;
  const given = target === null ? ids ? { ids } : typed : { ...source, target: ids ?? target };
  const [whole, spans] = [{ model, ...given, ...edits }, ids && selection.spans.value];
  if (spans?.length === 3) spansOf.set(whole, spans);
  return whole;
});

const progress = signal<{ recipe: Recipe; model: ModelDescription; blocks: BlockEvent[] } | null>(
  null,
);

/** The blocks of the run being computed, as they arrive. */
export const arriving = computed(() =>
  progress.value?.recipe === recipe.value ? progress.value : null
);

const descriptions = new Map<string, ModelDescription>();
/** A model is described afresh once it has run: its files may differ from its preset. */
const haveRun = new Set<string>();

async function describe(id: string, abort: AbortSignal): Promise<ModelDescription> {
  descriptions.set(id, await fetchModel(id, abort));
  if (!isDesign(id) && !summaryOf(id)) introduce(descriptions.get(id)!);
  return descriptions.get(id)!;
}

/** What was learnt from one server is not mixed with what its successor says. */
export function followServerChanges(): void {
  followSaves();
  let handled = 0;
  effect(() => {
    if (!returns.value && !outdatings.value) return;
    forgetAnswers();
    haveRun.clear();
    if (outdatings.value > handled) untracked(retry);
    handled = outdatings.value;
  });
}

/** A keystroke this soon after the last waits as long again, in case another follows. */
const TYPING_MS = 180;
let lastTyped = -Infinity;

async function pauseInTyping(abort: AbortSignal): Promise<void> {
  const since = performance.now() - lastTyped;
  lastTyped = performance.now();
  if (since < TYPING_MS) await delay(TYPING_MS, abort);
}

/** A model may refuse its own example, which must not stop it from running another prompt. */
const alignmentOf = (id: string, abort: AbortSignal) =>
  askModel(id, "alignment", {}, abort).catch(() => null);

/** Drawing a run's progress takes the cores that the run needs, so it is done no more often. */
const PROGRESS_MS = 250;

async function compute(recipe: Recipe, abort: AbortSignal) {
  const id = recipe.model;
  let model = descriptions.get(id) ?? await describe(id, abort);
  if (!("prompt" in recipe || "ids" in recipe)) {
    return { recipe, model, run: null, alignment: null };
  }
  if ("prompt" in recipe && !Array.isArray(recipe.target)) await pauseInTyping(abort);
  const blocks: BlockEvent[] = [];
  const onBlock = (event: BlockEvent) => blocks.push(event);
  const reporting = setInterval(() => {
    if (blocks.length && !abort.aborted) progress.value = { recipe, model, blocks: [...blocks] };
  }, PROGRESS_MS);
  try {
    const run = await streamRun(recipe, abort, onBlock);
    if (!haveRun.has(id)) model = await describe(id, abort);
    haveRun.add(id);
    return {
      recipe,
      model,
      run,
      alignment: hasEncoder(model) ? await alignmentOf(id, abort) : null,
    };
  } finally {
    clearInterval(reporting);
    if (!abort.aborted) progress.value = null;
  }
}

/** A recipe with edits that the server would not take, and why. */
export interface Refusal {
  recipe: Recipe;
  /** By their places in its list. */
  unfit: Map<number, string>;
}

export function withoutEdits(recipe: Recipe): Recipe {
  const { edits: _, ...plain } = recipe;
  if (spansOf.has(recipe)) spansOf.set(plain, spansOf.get(recipe)!);
  return plain;
}

type Outcome = Awaited<ReturnType<typeof compute>> & { refusal?: Refusal };

/** Edits that no longer fit are left out, so that the page goes on following the prompt. */
async function computeWhatFits(recipe: Recipe, abort: AbortSignal): Promise<Outcome> {
  try {
    return await compute(recipe, abort);
  } catch (error) {
    if (!recipe.edits || abort.aborted) throw error;
    const [unfit, rest] = [await unfitEdits(recipe, abort), withoutEdits(recipe)];
    const fitting = recipe.edits.filter((_, at) => !unfit.has(at));
    if (fitting.length) rest.edits = fitting;
    return { ...await compute(rest, abort), refusal: { recipe, unfit } };
  }
}

const selected = resource((abort) => recipe.value && computeWhatFits(recipe.value, abort));

const nothingRan = computed((): boolean =>
  selected.value === null && (problems.value.length > 0 || standIn.peek() !== null)
);

/** A link whose model or prompt is refused would otherwise leave the page blank. */
const standIn = resource((abort) => {
  const ready = nothingRan.value && readyModel.value;
  return ready
    ? compute({ model: ready.id, prompt: ready.prompt, target: ready.target }, abort)
      .catch(() => null) // Its own fault would be read as the selected model's.
    : null;
});

/** The last model to be described, with its run if it has weights. */
export const outcome = computed((): Outcome | null => selected.value ?? standIn.value);
