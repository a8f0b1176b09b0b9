/** Every request that the page makes. */

import { product } from "../basics/arrays.ts";
import { cached } from "./cache.ts";
import { can } from "./backend.ts";
import type { ServerEvent } from "./events.ts";
import { excerpt } from "./file/slices.ts";
import { bytes, type Call, events, parseJson, posting } from "./http.ts";
import { modelCall, modelPath } from "./models.ts";
import { parseNpy, splitNpy, type Tensor } from "./npy.ts";
import {
  address,
  type Answer,
  type ModelRoute,
  type Options,
  type RunRoute,
  type ServerRoute,
} from "./routes.ts";
import { runCall } from "./runs.ts";
import type { Candidate, PartDescription, RunSummary } from "./types.ts";

export * from "./models.ts";
export * from "./runs.ts";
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

export const modelRoutePath = (id: string, route: ModelRoute, options: object) =>
  address(`${modelPath(id)}/${route}`, options);

export const runPath = (run: RunSummary, route: RunRoute, options: object) =>
  address(`/api/runs/${run.id}/${route}`, options);

const read = (path: string, call: Call) =>
  cached(path, () => bytes(path, call), call.signal ?? undefined);

/** The bytes at a path under a run, or under the model with this id. */
export const readAbout = (subject: RunSummary | string, path: string, signal?: AbortSignal) =>
  read(
    path,
    typeof subject === "string" ? modelCall(subject, { signal }) : runCall(subject, { signal }),
  );

/** `askRun(run, "lens/rank", { token, position })` */
export function askRun<Route extends RunRoute>(
  run: RunSummary,
  route: Route,
  options: Options<`/api/runs/{id}/${Route}`>,
  signal?: AbortSignal,
): Promise<Answer<`/api/runs/{id}/${Route}`>> {
  return readAbout(run, runPath(run, route, options), signal).then(parseJson);
}

/** `askModel(id, "units/{block}/{unit}", { block, unit })` */
export function askModel<Route extends ModelRoute>(
  id: string,
  route: Route,
  options: Options<`/api/models/{id}/${Route}`>,
  signal?: AbortSignal,
): Promise<Answer<`/api/models/{id}/${Route}`>> {
  return readAbout(id, modelRoutePath(id, route, options), signal).then(parseJson);
}

/** `askServer("activations/{name}", { name })` */
export function askServer<Route extends ServerRoute>(
  route: Route,
  options: Options<`/api/${Route}`>,
  signal?: AbortSignal,
): Promise<Answer<`/api/${Route}`>> {
  return read(address(`/api/${route}`, options), { signal }).then(parseJson);
}

/** What a gradient is of. */
export type Measure = Pick<
  Options<"/api/runs/{id}/gradients/{name}">,
  "toward" | "against" | "position"
>;

const tensorPath = (run: RunSummary, name: string, slice: Slice, of?: Measure) =>
  runPath(run, `${of ? "gradients" : "tensors"}/{name}`, { name, ...of, ...slice, format: "npy" });

export const fetchTensor = (
  run: RunSummary,
  name: string,
  slice: Slice = {},
  signal?: AbortSignal,
) => readAbout(run, tensorPath(run, name, slice), signal).then(parseNpy);

/** So many values come as quickly as a few. */
const SMALL = 2 ** 15;

/** As `fetchTensor`, but a small part comes whole, so that its other slices need no request. */
export async function fetchPart(
  run: RunSummary,
  { name, axes }: PartDescription,
  slice: Slice,
  signal?: AbortSignal,
): Promise<Tensor> {
  const isSmall = can("run") && name in run.tensors && product(run.tensors[name]) <= SMALL;
  if (!isSmall) return fetchTensor(run, name, slice, signal);
  return excerpt({ ...await fetchTensor(run, name, {}, signal), axes }, slice);
}

/**
 * As `fetchTensor`, but the slices that are asked for at once share one request.
 * With a measure, they are its gradient's.
 */
export function tensorsOf(run: RunSummary, signal?: AbortSignal, of?: Measure) {
  let batch: { slices: object[]; files: Promise<ArrayBuffer[]> } | null = null;

  async function sendSoon(slices: object[]) {
    await null;
    batch = null;
    const init = posting(slices, "application/octet-stream", signal);
    const path = runPath(run, of ? "gradients" : "tensors", of ?? {});
    return splitNpy(await bytes(path, runCall(run, init)));
  }

  async function join(name: string, slice: Slice) {
    const slices = batch?.slices ?? [];
    batch ??= { slices, files: sendSoon(slices) };
    const place = slices.push({ name, ...slice }) - 1;
    return (await batch.files)[place];
  }

  return (name: string, slice: Slice): Promise<Tensor> =>
    cached(tensorPath(run, name, slice, of), () => join(name, slice), signal).then(parseNpy);
}

/** Heads × keys: the length of what a head would write if it looked at that token alone. */
export function fetchCarried(
  run: RunSummary,
  block: number | string,
  slice: Slice = {},
  signal?: AbortSignal,
): Promise<Tensor> {
  const path = runPath(run, "carried/{block}", { block, ...slice, format: "npy" });
  return readAbout(run, path, signal).then(parseNpy);
}

export type PathsOptions = Options<"/api/runs/{id}/paths">;
type Paths = Answer<"/api/runs/{id}/paths">;

/** The settled answer. `onMore` gets those before it, and aborting stops the server's work. */
export function streamPaths(
  run: RunSummary,
  options: PathsOptions,
  source: RunSummary | null,
  onMore: (answer: Paths) => void,
  signal: AbortSignal,
): Promise<Paths> {
  if (!can("run")) return askRun(run, "paths", options, signal);
  const path = runPath(run, "paths", options);
  const calls = [run, source ?? run].map((own) => runCall(own, { signal }));
  const remind = () => Promise.all(calls.map((call) => call.remind!()));
  const call = { signal, remind, headers: { Accept: "text/event-stream" } };
  const isLast = ({ data }: ServerEvent) => (data as Paths).settled;
  const load = () =>
    events(path, call, isLast, ({ data }) => onMore(data as Paths))
      .then((answer) => Response.json(answer).arrayBuffer());
  return cached(path, load, signal).then(parseJson);
}

/** The likeliest token after `position`, were the model to stop at each block. */
export async function fetchLens(
  run: RunSummary,
  position: number,
  signal?: AbortSignal,
): Promise<Candidate[]> {
  return (await askRun(run, "lens", { position, count: 1 }, signal)).map(([best]) => best);
}
