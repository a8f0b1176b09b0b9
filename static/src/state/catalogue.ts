/** The models that the server offers, and their downloads. */

import { computed, signal } from "@preact/signals";
import { cancelDownload, fetchModels, startDownload } from "../api/client.ts";
import type { ModelSummary } from "../api/types.ts";
import { resource } from "./resource.ts";

const POLL_MS = 300;

/** What to do before listing the models again. */
const change = signal<{ act?: () => Promise<unknown> }>({});

export const catalogue = resource(async (abort) => {
  const request = change.value;
  const { act } = request;
  // A retry lists the models again, but must not repeat a download or a cancellation.
  delete request.act;
  await act?.();
  const listing = await fetchModels(abort);
  if (listing.models.some(({ state }) => state === "downloading")) {
    setTimeout(() => abort.aborted || (change.value = {}), POLL_MS);
  }
  return listing;
});

export const models = computed(() => catalogue.value?.models ?? []);

export function summaryOf(id: string | null): ModelSummary | undefined {
  return models.value.find((summary) => summary.id === id);
}

export function download(id: string): void {
  change.value = { act: () => startDownload(id) };
}

export function cancel(id: string): void {
  change.value = { act: () => cancelDownload(id) };
}
