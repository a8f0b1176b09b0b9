/** Requests about the server and the models that it offers. */

import { signal } from "@preact/signals";
import { type Call, json, posting, send } from "./http.ts";
import type { Health, ModelDescription, Models, ModelSummary } from "./types.ts";

export const fetchHealth = (signal?: AbortSignal) => json<Health>("/api/health", { signal });

export const fetchModels = (signal?: AbortSignal) => json<Models>("/api/models", { signal });

/** In the background, so a server that is busy or away is not waited for. */
export const glanceAtModels = async (): Promise<Models> => (await send("/api/models", {})).json();

export const modelPath = (id: string) => `/api/models/${encodeURIComponent(id)}`;

/** A design's id is `design?width=…&blocks=…`. */
export const isDesign = (id: string) => /^design(\?|$)/.test(id);

/** A step of a training run is a model, which no list has. */
export const stepModel = (run: string, number: number) => `${run}-step${number}`;

export function stepIn(id: string | null): { run: string; number: number } | null {
  const [, run, number] = id?.match(/^((?:repeat|sort|text)-[\w.-]+)-step(\d{1,9})$/) ?? [];
  return run ? { run, number: Number(number) } : null;
}

/** The id of a run on this text has only its hash, so a server that restarts needs it again. */
export const trainedText = signal("");

function postText(signal?: AbortSignal) {
  const recipe = { task: "text", text: trainedText.peek(), steps: 0 };
  return json("/api/trainings", posting(recipe, "application/json", signal));
}

/** Offer a Hugging Face model. The server reads its config.json, and fetches no weights. */
export const addModel = (id: string, signal?: AbortSignal) =>
  json<ModelSummary>("/api/models", posting({ id }, "application/json", signal));

/** A call about a model, which is added again if a restart has made the server forget it. */
export function modelCall(id: string, call: Call): Call {
  if (/^text-[\da-f]{24}-/.test(id) && trainedText.peek()) {
    return { ...call, remind: () => postText(call.signal ?? undefined) };
  }
  const fromHub = id.includes("/") && !id.startsWith("local/") && !isDesign(id);
  return fromHub ? { ...call, remind: () => addModel(id, call.signal ?? undefined) } : call;
}

/** `counting` is what its sizes in bytes are counted for, where that is not the default. */
export async function fetchModel(
  id: string,
  signal?: AbortSignal,
  counting = new URLSearchParams(),
): Promise<ModelDescription> {
  const plain = isDesign(id) ? `/api/${id}` : modelPath(id);
  const path = counting.size ? `${plain}${plain.includes("?") ? "&" : "?"}${counting}` : plain;
  return { ...await json<ModelDescription>(path, modelCall(id, { signal })), id };
}

export const startDownload = (id: string) =>
  json<ModelSummary>(`${modelPath(id)}/download`, modelCall(id, { method: "POST" }));

export const reloadModel = (id: string) =>
  json<ModelSummary>(`${modelPath(id)}/reload`, { method: "POST" });

export const cancelDownload = (id: string) =>
  json<ModelSummary>(`${modelPath(id)}/download`, { method: "DELETE" });
