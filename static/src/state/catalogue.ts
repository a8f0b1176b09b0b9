/** The models that the server offers, and their downloads. */

import { computed, signal } from "@preact/signals";
import { cancelDownload, fetchModels, startDownload } from "../api/client.ts";
import { returns } from "../api/patience.ts";
import type { ModelSummary } from "../api/types.ts";
import { perform, resource } from "./resource.ts";

const POLL_MS = 300;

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

/** By its own id or, in any case, by its Hugging Face id. */
export function summaryOf(id: string | null): ModelSummary | undefined {
  return models.value.find((summary) => summary.id === id) ??
    models.value.find(({ hub_id }) => id && hub_id?.toLowerCase() === id.toLowerCase());
}

/** Whether its prompts are numbers: token ids, or the packed block's count of rows. */
export const takesNumbers = (id: string | null) => /^[\d\s,]+$/.test(summaryOf(id)?.prompt ?? "");

export const lacksWeights = (summary?: ModelSummary) =>
  summary?.state === "absent" || summary?.state === "failed";

export function download(id: string): void {
  perform(() => startDownload(id).then(askAgain));
}

export function cancel(id: string): void {
  perform(() => cancelDownload(id).then(askAgain));
}
