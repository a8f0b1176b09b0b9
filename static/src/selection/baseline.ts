/** Another model of the same shape, which runs the same tokens for the run to be set against. */

import { batch, computed } from "@preact/signals";
import { fetchModel, streamRun } from "../api/client.ts";
import type { ModelSummary, Recipe, Token } from "../api/types.ts";
import { download, introduce, knownModels, lacksWeights, summaryOf } from "./catalogue.ts";
import { difference } from "./edits/state.ts";
import { explain } from "./faults.ts";
import { mode } from "./inspector.ts";
import { linked } from "./linked.ts";
import { resource } from "./resource.ts";
import { modelId, outcome } from "./run.ts";
import * as selection from "./selection.ts";
import { shownRun } from "./shown.ts";

export const chosenBaseline = linked<string>("baseline", null, {
  parse: (text) => text || undefined,
});
/** Patches and sweeps take their values from the baseline, in place of a second prompt. */
export const fromBaseline = linked("from_baseline", false);

/** A model is not its own baseline. */
export const baselineId = computed(() => {
  const id = summaryOf(chosenBaseline.value)?.id ?? chosenBaseline.value;
  return id === modelId.value ? null : id;
});

/** The inspector's. A link can ask for the baseline's and name none. */
export const openMode = computed(() =>
  mode.value === "baseline" && !baselineId.value ? "about" : mode.value
);

export const nameOfModel = (id: string) => summaryOf(id)?.name ?? id;

/** The model that patches come from, if that is another. */
export const sourceModel = computed(() => fromBaseline.value ? baselineId.value : null);

const fits = (other?: ModelSummary, id = modelId.value) =>
  !!other && other.id !== id && other.state !== "unpublished" &&
  other.shape === summaryOf(id)?.shape;

/** Those that the selected model can be set against. */
export const alike = computed(() => knownModels.value.filter((other) => fits(other)));

export function dropBaseline(): void {
  batch(() => {
    [chosenBaseline.value, fromBaseline.value] = [null, false];
    if (!selection.edits.value.length) difference.value = false;
    if (mode.value === "baseline") mode.value = "about";
  });
}

export function setBaseline(id: string): void {
  batch(() => {
    selection.model.value = modelId.value;
    [chosenBaseline.value, difference.value, mode.value] = [id, true, "baseline"];
  });
  if (lacksWeights(summaryOf(id))) download(id);
}

/** Before a change of model. Going to the baseline swaps the two, and another shape drops it. */
export function carryBaseline(to: string): void {
  if (chosenBaseline.value === null) return;
  const kept = baselineId.value === to ? modelId.value : baselineId.value;
  if (fits(summaryOf(kept), to)) chosenBaseline.value = kept;
  else dropBaseline();
}

const idsOf = (tokens: Token[]) => tokens.map(({ id }) => id);

// Apart, so that a download's progress does not start the load again.
const state = computed(() => summaryOf(baselineId.value)?.state);
const shape = computed(() => summaryOf(baselineId.value)?.shape);

const answer = resource(async (abort) => {
  const [id, own] = [baselineId.value, outcome.value];
  if (id === null || !own?.run) return null;
  const { run, model, recipe: { positions } } = own;
  const ids = idsOf(run.tokens);
  const given = run.source.length ? { ids: idsOf(run.source), target: ids } : { ids };
  const recipe: Recipe = { model: id, ...given, ...positions === false && { positions } };
  const asked = { id, of: run, recipe };
  try {
    if (!state.value) return await fetchModel(id, abort).then(introduce).then(() => null);
    if (shape.value !== model.shape) {
      return { ...asked, refusal: `It is not of the same shape as ${model.name}.` };
    }
    return state.value === "ready" ? { ...asked, run: await streamRun(recipe, abort) } : null;
  } catch (error) {
    abort.throwIfAborted();
    return { ...asked, refusal: explain(error as Error) };
  }
});

const current = computed(() =>
  answer.value?.id === baselineId.value && answer.value.of === shownRun.value ? answer.value : null
);

/** The baseline's run of the tokens on screen, once it has arrived. */
export const baselineRun = computed(() =>
  current.value && "run" in current.value ? current.value : null
);

/** Why there will be none. */
export const baselineRefusal = computed(() =>
  current.value && "refusal" in current.value ? current.value.refusal : null
);

/** That run is here, or on its way. */
export const hasBaseline = computed(() =>
  state.value === "ready" && !baselineRefusal.value && shownRun.value !== null
);
