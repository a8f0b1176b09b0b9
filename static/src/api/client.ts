/** Every request that the page makes. */

import { cached } from "./cache.ts";
import { readEvents } from "./events.ts";
import { accepted, json, posting, send } from "./http.ts";
import { parseNpy, splitNpy, type Tensor } from "./npy.ts";
import {
  address,
  type Answer,
  type ModelRoute,
  type Options,
  type RunRoute,
  type ServerRoute,
} from "./routes.ts";
import type {
  BlockEvent,
  Candidate,
  Generation,
  Health,
  ModelDescription,
  Models,
  ModelSummary,
  Problem,
  Recipe,
  RunSummary,
  SweepRecipe,
  SweepResult,
  TokenEvent,
} from "./types.ts";

export type { Tensor };

export interface Slice {
  /** NumPy's, such as `6,-1,:`. */
  index?: string;
  /** Keep only these on every token and key axis. */
  positions?: readonly number[];
  /** Keep only these on cross-attention's source axis. */
  sources?: readonly number[];
  /** Pool down to at most this shape, keeping each bin's value of greatest magnitude. */
  fit?: readonly number[];
}

export const fetchHealth = (signal?: AbortSignal) => json<Health>("/api/health", { signal });

export const fetchModels = (signal?: AbortSignal) => json<Models>("/api/models", { signal });

const modelPath = (id: string) => `/api/models/${encodeURIComponent(id)}`;

/** A design's id is `design?width=…&blocks=…`. */
export const isDesign = (id: string) => /^design(\?|$)/.test(id);

export async function fetchModel(id: string, signal?: AbortSignal): Promise<ModelDescription> {
  const path = isDesign(id) ? `/api/${id}` : modelPath(id);
  return { ...await json<ModelDescription>(path, { signal }), id };
}

export const startDownload = (id: string) =>
  json<ModelSummary>(`${modelPath(id)}/download`, { method: "POST" });

export const cancelDownload = (id: string) =>
  json<ModelSummary>(`${modelPath(id)}/download`, { method: "DELETE" });

async function* stream(path: string, body: object, signal?: AbortSignal) {
  const response = await accepted(await send(path, posting(body, "text/event-stream", signal)));
  for await (const message of readEvents(response.body!)) {
    if (message.event === "error") throw new Error((message.data as Problem).detail);
    yield message;
  }
  throw new Error("The server stopped before the run was finished.");
}

/** A server that has restarted needs a run's recipe again. */
const recipes = new WeakMap<RunSummary, Recipe>();

export async function streamRun(
  recipe: Recipe,
  onBlock: (event: BlockEvent) => void,
  signal?: AbortSignal,
): Promise<RunSummary> {
  let run!: RunSummary;
  for await (const { event, data } of stream("/api/runs", recipe, signal)) {
    if (event === "block") onBlock(data as BlockEvent);
    if (event !== "run") continue;
    recipes.set(run = data as RunSummary, recipe);
    break;
  }
  return run;
}

/** Samples one token. There is none once the context is full. */
export async function generateToken(generation: Generation, signal?: AbortSignal) {
  let token: TokenEvent | undefined;
  const body = { ...generation, max_tokens: 1 };
  for await (const { event, data } of stream("/api/generate", body, signal)) {
    if (event === "token") token = data as TokenEvent;
    if (event === "stop") break;
  }
  return token;
}

/** `onRow` follows each block of each pair. Aborting stops the server's work too. */
export async function streamSweep(
  recipe: SweepRecipe,
  onRow: () => void,
  signal: AbortSignal,
): Promise<SweepResult> {
  let result!: SweepResult;
  for await (const { event, data } of stream("/api/sweeps", recipe, signal)) {
    if (event === "row") onRow();
    if (event !== "sweep") continue;
    result = data as SweepResult;
    break;
  }
  return result;
}

export function runPath(run: RunSummary, route: RunRoute, options: object): string {
  return address(`/api/runs/${run.id}/${route}`, options);
}

async function request(path: string, init: RequestInit, run?: RunSummary): Promise<ArrayBuffer> {
  let response = await send(path, init);
  if (response.status === 404 && run) {
    await json("/api/runs", {
      ...posting(recipes.get(run)!, "application/json"),
      signal: init.signal,
    });
    response = await send(path, init);
  }
  return (await accepted(response)).arrayBuffer();
}

const read = (path: string, signal?: AbortSignal, run?: RunSummary) =>
  cached(path, () => request(path, { signal }, run), signal);

const parseJson = (body: ArrayBuffer) => JSON.parse(new TextDecoder().decode(body));

/** `askRun(run, "lens/rank", { token, position })` */
export function askRun<Route extends RunRoute>(
  run: RunSummary,
  route: Route,
  options: Options<`/api/runs/{id}/${Route}`>,
  signal?: AbortSignal,
): Promise<Answer<`/api/runs/{id}/${Route}`>> {
  return read(runPath(run, route, options), signal, run).then(parseJson);
}

/** `askModel(id, "units/{block}/{unit}", { block, unit })` */
export function askModel<Route extends ModelRoute>(
  id: string,
  route: Route,
  options: Options<`/api/models/{id}/${Route}`>,
  signal?: AbortSignal,
): Promise<Answer<`/api/models/{id}/${Route}`>> {
  return read(address(`${modelPath(id)}/${route}`, options), signal).then(parseJson);
}

/** `askServer("activations/{name}", { name })` */
export function askServer<Route extends ServerRoute>(
  route: Route,
  options: Options<`/api/${Route}`>,
  signal?: AbortSignal,
): Promise<Answer<`/api/${Route}`>> {
  return read(address(`/api/${route}`, options), signal).then(parseJson);
}

export function tensorPath(run: RunSummary, name: string, slice: Slice, format?: "npy"): string {
  return runPath(run, "tensors/{name}", { name, ...slice, format });
}

export async function fetchTensorFile(
  run: RunSummary,
  name: string,
  slice: Slice,
  format?: "npy",
): Promise<Blob> {
  return new Blob([await read(tensorPath(run, name, slice, format), undefined, run)]);
}

export function fetchTensor(
  run: RunSummary,
  name: string,
  slice: Slice = {},
  signal?: AbortSignal,
): Promise<Tensor> {
  return read(tensorPath(run, name, slice, "npy"), signal, run).then(parseNpy);
}

/** As `fetchTensor`, but the slices that are asked for at once share one request. */
export function tensorsOf(run: RunSummary, signal?: AbortSignal) {
  let batch: { slices: object[]; files: Promise<ArrayBuffer[]> } | null = null;

  async function sendSoon(slices: object[]) {
    await null;
    batch = null;
    const init = posting(slices, "application/octet-stream", signal);
    return splitNpy(await request(runPath(run, "tensors", {}), init, run));
  }

  async function join(name: string, slice: Slice) {
    const slices = batch?.slices ?? [];
    batch ??= { slices, files: sendSoon(slices) };
    const place = slices.push({ name, ...slice }) - 1;
    return (await batch.files)[place];
  }

  return (name: string, slice: Slice): Promise<Tensor> =>
    cached(tensorPath(run, name, slice, "npy"), () => join(name, slice), signal).then(parseNpy);
}

/** Heads × keys: the length of what a head would write if it looked at that token alone. */
export function fetchCarried(
  run: RunSummary,
  block: number | string,
  slice: Slice = {},
  signal?: AbortSignal,
): Promise<Tensor> {
  const path = runPath(run, "carried/{block}", { block, ...slice, format: "npy" });
  return read(path, signal, run).then(parseNpy);
}

export function fetchWeight(
  id: string,
  name: string,
  slice: Slice = {},
  signal?: AbortSignal,
): Promise<Tensor> {
  const path = address(`${modelPath(id)}/weights/{name}`, { name, ...slice, format: "npy" });
  return read(path, signal).then(parseNpy);
}

/** The likeliest tokens after `position`, from the whole vocabulary. */
export function fetchTop(
  run: RunSummary,
  position: number,
  count: number,
  temperature: number,
  signal?: AbortSignal,
): Promise<Candidate[]> {
  return askRun(run, "top", { position, count, temperature }, signal);
}

/** The likeliest token after `position`, were the model to stop at each block. */
export async function fetchLens(
  run: RunSummary,
  position: number,
  signal?: AbortSignal,
): Promise<Candidate[]> {
  return (await askRun(run, "lens", { position, count: 1 }, signal)).map(([best]) => best);
}
