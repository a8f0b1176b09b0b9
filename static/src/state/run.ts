/** From the selected model and prompt to a finished run. */

import { computed, signal } from "@preact/signals";
import { fetchModel, streamRun } from "../api/client.ts";
import type { BlockEvent, ModelDescription, Recipe } from "../api/types.ts";
import { catalogue, summaryOf } from "./catalogue.ts";
import { resource } from "./resource.ts";
import * as selection from "./selection.ts";

/** Built in, so always ready. */
export const FALLBACK_MODEL = "tiny";

/** The selected model. Until the user picks one: the server's default, once that can run. */
export const modelId = computed(() => {
  if (!catalogue.value) return null;
  const preferred = catalogue.value.default;
  return selection.model.value ??
    (summaryOf(preferred)?.state === "ready" ? preferred : FALLBACK_MODEL);
});

export const promptText = computed(() =>
  selection.prompt.value ?? summaryOf(modelId.value)?.prompt ?? ""
);

const runnable = computed(() => summaryOf(modelId.value)?.state === "ready");

export const recipe = computed((): Recipe | null => {
  const [model, ids] = [modelId.value, selection.ids.value];
  if (model === null) return null;
  if (!runnable.value) return { model };
  return ids ? { model, ids } : { model, prompt: promptText.value };
});

/** The blocks of the run being computed, as they arrive. */
export const arriving = signal<{ recipe: Recipe; blocks: BlockEvent[] } | null>(null);

const descriptions = new Map<string, ModelDescription>();

async function compute(recipe: Recipe, hasWeights: boolean, abort: AbortSignal) {
  const model = descriptions.get(recipe.model) ?? await fetchModel(recipe.model, abort);
  descriptions.set(recipe.model, model);
  if (!hasWeights) return { recipe, model, run: null };
  let blocks: BlockEvent[] = [];
  const run = await streamRun(recipe, (event) => {
    blocks = [...blocks, event];
    if (!abort.aborted) arriving.value = { recipe, blocks };
  }, abort);
  return { recipe, model, run };
}

export const outcome = resource((abort) =>
  recipe.value && compute(recipe.value, runnable.value, abort)
);
