/** Every request that the page makes. */

import { readEvents } from "./events.ts";
import { parseNpy, type Tensor } from "./npy.ts";
import type {
  BlockEvent,
  Candidate,
  Health,
  ModelDescription,
  Models,
  ModelSummary,
  Problem,
  Recipe,
  RunSummary,
} from "./types.ts";

export type { Tensor };

export interface Slice {
  /** NumPy's, such as `6,-1,:`. */
  index?: string;
  /** Keep only these on every token and key axis. */
  positions?: readonly number[];
  /** Pool down to at most this shape, keeping each bin's value of greatest magnitude. */
  fit?: readonly number[];
}

const CACHE_BYTES = 48 * 2 ** 20;
const cache = new Map<string, ArrayBuffer>();
let cachedBytes = 0;

async function send(path: string, init: RequestInit = {}): Promise<Response> {
  try {
    return await fetch(path, init);
  } catch (cause) {
    throw new Error("The server does not answer. Is exploded still running?", { cause });
  }
}

async function accepted(response: Response): Promise<Response> {
  if (response.ok) return response;
  throw new Error(
    response.status < 500
      ? (await response.json()).detail
      : `The server failed (${response.status}). Its terminal says why.`,
  );
}

async function json<T>(path: string, init?: RequestInit): Promise<T> {
  return (await accepted(await send(path, init))).json();
}

function posting(recipe: Recipe, accept: string, signal?: AbortSignal): RequestInit {
  const headers = { "Content-Type": "application/json", Accept: accept };
  return { method: "POST", headers, body: JSON.stringify(recipe), signal };
}

export const fetchHealth = (signal?: AbortSignal) => json<Health>("/api/health", { signal });

export const fetchModels = (signal?: AbortSignal) => json<Models>("/api/models", { signal });

const modelPath = (id: string) => `/api/models/${encodeURIComponent(id)}`;

export const fetchModel = (id: string, signal?: AbortSignal) =>
  json<ModelDescription>(modelPath(id), { signal });

export const startDownload = (id: string) =>
  json<ModelSummary>(`${modelPath(id)}/download`, { method: "POST" });

export const cancelDownload = (id: string) =>
  json<ModelSummary>(`${modelPath(id)}/download`, { method: "DELETE" });

export async function streamRun(
  recipe: Recipe,
  onBlock: (event: BlockEvent) => void,
  signal?: AbortSignal,
): Promise<RunSummary> {
  const response = await send("/api/runs", posting(recipe, "text/event-stream", signal));
  for await (const { event, data } of readEvents((await accepted(response)).body!)) {
    if (event === "block") onBlock(data as BlockEvent);
    if (event === "run") return data as RunSummary;
    if (event === "error") throw new Error((data as Problem).detail);
  }
  throw new Error("The server stopped before the run was finished.");
}

function recipeOf(run: RunSummary): Recipe {
  return { model: run.model, ids: run.tokens.map((token) => token.id) };
}

function runPath(run: RunSummary, path: string, query: object): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const search = given.map(([key, value]) => `${key}=${value}`).join("&");
  return `/api/runs/${run.id}/${path}${search && "?"}${search}`;
}

/** A run never changes, so what it answered is kept: the least recently used goes first. */
async function readRun(run: RunSummary, path: string, signal?: AbortSignal): Promise<ArrayBuffer> {
  let body = cache.get(path);
  if (!body) {
    let response = await send(path, { signal });
    if (response.status === 404) {
      await json("/api/runs", posting(recipeOf(run), "application/json", signal));
      response = await send(path, { signal });
    }
    body = await (await accepted(response)).arrayBuffer();
  }
  if (!cache.delete(path)) cachedBytes += body.byteLength;
  cache.set(path, body);
  for (const [oldest, { byteLength }] of cache) {
    if (cachedBytes <= CACHE_BYTES) break;
    cache.delete(oldest);
    cachedBytes -= byteLength;
  }
  return body;
}

async function readRunJson<T>(run: RunSummary, path: string, signal?: AbortSignal): Promise<T> {
  return JSON.parse(new TextDecoder().decode(await readRun(run, path, signal)));
}

export function tensorPath(run: RunSummary, name: string, slice: Slice, format?: "npy"): string {
  return runPath(run, `tensors/${name}`, { ...slice, format });
}

export async function fetchTensorFile(
  run: RunSummary,
  name: string,
  slice: Slice,
  format?: "npy",
): Promise<Blob> {
  return new Blob([await readRun(run, tensorPath(run, name, slice, format))]);
}

export async function fetchTensor(
  run: RunSummary,
  name: string,
  slice: Slice = {},
  signal?: AbortSignal,
): Promise<Tensor> {
  return parseNpy(await readRun(run, tensorPath(run, name, slice, "npy"), signal));
}

/** The likeliest tokens after `position`, from the whole vocabulary. */
export function fetchTop(
  run: RunSummary,
  position: number,
  count: number,
  temperature: number,
  signal?: AbortSignal,
): Promise<Candidate[]> {
  return readRunJson(run, runPath(run, "top", { position, count, temperature }), signal);
}

/** The likeliest token after `position`, were the model to stop at each block. */
export async function fetchLens(
  run: RunSummary,
  position: number,
  signal?: AbortSignal,
): Promise<Candidate[]> {
  const path = runPath(run, "lens", { position, count: 1 });
  return (await readRunJson<Candidate[][]>(run, path, signal)).map(([best]) => best);
}
