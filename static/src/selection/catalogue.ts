/** The models that the server offers, and their downloads. */

import { computed, effect, signal } from "@preact/signals";
import {
  cancelDownload,
  fetchModels,
  glanceAtModels,
  outdatings,
  reloadModel,
  startDownload,
  stepIn,
} from "../api/client.ts";
import { outage, returns } from "../api/patience.ts";
import type { Models, ModelSummary } from "../api/types.ts";
import { can } from "../api/backend.ts";
import { perform, problems, resource } from "./resource.ts";

const POLL_MS = 300;
const WATCH_MS = 3000;

const asked = signal(0);
export const askAgain = () => asked.value++;

export const catalogue = resource(async (abort) => {
  asked.value;
  returns.value;
  const listing = await fetchModels(abort);
  if (listing.models.some(({ state }) => state === "downloading")) {
    setTimeout(() => abort.aborted || askAgain(), POLL_MS);
  }
  return listing;
});

export const models = computed(() => catalogue.value?.models ?? []);

/** A visitor to a shared server adds no model, cancels no download, and has no terminal there. */
export const isShared = computed(() => !catalogue.value?.can_add);

const steps = signal<ReadonlyMap<string | null, ModelSummary>>(new Map());

/** The listed models, and the training steps that the page has met. */
export const knownModels = computed(() => [...new Set([...models.value, ...steps.value.values()])]);

/** For a model that a link has named. The server lists it from then on, unless it is a training step. */
export function introduce(model: ModelSummary): void {
  if (!stepIn(model.id)) askAgain();
  else if (!steps.peek().has(model.id)) steps.value = new Map(steps.peek()).set(model.id, model);
}

/** By its own id or, in any case, by its Hugging Face id. */
export function summaryOf(id: string | null): ModelSummary | undefined {
  return models.value.find((summary) => summary.id === id) ?? steps.value.get(id) ??
    models.value.find(({ hub_id }) => id && hub_id?.toLowerCase() === id.toLowerCase());
}

/** A family's smallest. A shared server lists them as its owner named them, and not by size. */
export function firstOf(family: string): ModelSummary | undefined {
  const members = models.value.filter((summary) => summary.family === family);
  return isShared.value && members.find(({ state }) => state === "ready") || members[0];
}

/** Whether its prompts are numbers: token ids, or the packed block's count of rows. */
export const takesNumbers = (id: string | null) => /^[\d\s,]+$/.test(summaryOf(id)?.prompt ?? "");

export const lacksWeights = (summary?: ModelSummary) =>
  summary?.state === "absent" || summary?.state === "failed";

export function download(id: string): void {
  perform(() => startDownload(id).then(askAgain));
}

/** The model whose latest save is being loaded. */
export const reloading = signal<string | null>(null);

export function reload(id: string): void {
  if (reloading.value) return;
  reloading.value = id;
  perform(() => reloadModel(id).then(askAgain).finally(() => (reloading.value = null)));
}

const savesIn = (listing: Models | null) =>
  JSON.stringify(listing?.models.map(({ revision, changed }) => [revision, changed]));

/** Notices when a served folder is saved again, and when anyone has had the server load it. */
export function followSaves(): void {
  if (!can("models")) return;
  const known = new Map<string, string | null>();
  effect(() => {
    const replaced = models.value.filter(({ id, revision }) =>
      (known.get(id) ?? revision) !== revision
    );
    for (const { id, revision } of models.value) known.set(id, revision);
    if (replaced.length) outdatings.value = outdatings.peek() + 1;
  });
  const look = async () => {
    if (document.hidden || outage.peek()) return;
    const hasFolder = models.peek().some(({ id }) => id.startsWith("local/"));
    if (!hasFolder && !problems.peek().length) return;
    // A failure here is left for the next real request to report.
    const listing = await glanceAtModels().catch(() => catalogue.peek());
    if (savesIn(listing) !== savesIn(catalogue.peek())) askAgain();
  };
  setInterval(look, WATCH_MS);
  document.addEventListener("visibilitychange", look);
}

export function cancel(id: string): void {
  perform(() => cancelDownload(id).then(askAgain));
}
