/** The models that the server offers, and their downloads. */

import { computed, signal } from "@preact/signals";
import { cancelDownload, fetchModels, startDownload } from "../api/client.ts";
import type { ModelSummary } from "../api/types.ts";
import { perform, resource } from "./resource.ts";

const POLL_MS = 300;

const asked = signal(0);
const askAgain = () => asked.value++;

export const catalogue = resource(async (abort) => {
  asked.value;
  const listing = await fetchModels(abort);
  if (listing.models.some(({ state }) => state === "downloading")) {
    setTimeout(() => abort.aborted || askAgain(), POLL_MS);
  }
  return listing;
});

export const models = computed(() => catalogue.value?.models ?? []);

export function summaryOf(id: string | null): ModelSummary | undefined {
  return models.value.find((summary) => summary.id === id);
}

export function download(id: string): void {
  perform(() => startDownload(id).then(askAgain));
}

export function cancel(id: string): void {
  perform(() => cancelDownload(id).then(askAgain));
}
