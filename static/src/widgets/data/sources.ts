/** Where a section's numbers come from. It loads and offers them from this one description. */

import {
  askModel,
  askRun,
  fetchPart,
  modelRoutePath,
  readAbout,
  runPath,
  type Slice,
  streamRun,
  type Tensor,
} from "../../api/client.ts";
import { parseNpy } from "../../api/npy.ts";
import { bytes, posting } from "../../api/http.ts";
import type { ModelRoute, Options, RunRoute } from "../../api/routes.ts";
import type { Recipe, RunSummary } from "../../api/types.ts";
import { isEdited, type Live } from "../../selection/inspector.ts";
import { tracer } from "../../selection/trace/starts.ts";

export interface Source<T = unknown> {
  label: string;
  path: string;
  /** The run that it is about, if any. */
  recipe: Recipe;
  /** Another run that `path` names. */
  second?: Recipe | null;
  /** The body, if `path` is posted to. */
  posted?: object;
  /** Python statements, given `model` and `run`. The last one is an expression. */
  python: string[];
  /** A statement that the expression and the figure both need. */
  first?: string;
  /** The call of `plot` that draws the same. It comes last, so that a notebook shows it. */
  figure?: string;
  load(abort?: AbortSignal): Promise<T>;
  /** As a file of this format. Other sources are JSON only. */
  file?(format?: "npy"): Promise<Blob>;
  /** Of a slice of an edited run: 1 wherever an edit acts on it. */
  edited?: Source<Tensor>;
}

const subscript = (index?: string) => (index ? `[${index}]` : "");
const spaced = (index?: string) => (index ? `, ${index.replaceAll(",", ", ")}` : "");

/** Of a run or a model. `fit` applies to what is drawn. What is offered is never pooled. */
function array(of: RunSummary | string, path: (options: object) => string, fit?: Slice["fit"]) {
  return {
    path: path({ format: "npy" }),
    load: (abort?: AbortSignal) =>
      readAbout(of, path({ fit, format: "npy" }), abort).then(parseNpy),
    file: async (format?: "npy") => new Blob([await readAbout(of, path({ format }))]),
  };
}

export function tensor(
  shown: Live,
  name: string,
  index?: string,
  fit?: Slice["fit"],
): Source<Tensor> {
  const { run, recipe, pattern } = shown;
  const sliced = (abort?: AbortSignal) => fetchPart(run, pattern, { index, fit }, abort);
  return {
    label: name + subscript(index),
    ...array(run, (more) => runPath(run, "tensors/{name}", { name, index, ...more }), fit),
    ...name === pattern.name && { load: sliced },
    recipe,
    python: [`run["${name}"${spaced(index)}]`],
    edited: isEdited(shown) ? reading(shown, name, "edited", index) : undefined,
  };
}

type Reading = Options<"/api/runs/{id}/tensors/{name}/{reading}">["reading"];

/** An array that the engine makes from a part. */
export function reading(
  { run, recipe }: Live,
  name: string,
  reading: Reading,
  index = "",
): Source<Tensor> {
  return {
    label: `${name} ${reading}${subscript(index)}`,
    ...array(
      run,
      (more) => runPath(run, "tensors/{name}/{reading}", { name, reading, index, ...more }),
    ),
    recipe,
    python: [
      "from exploded.analysis import readings",
      `readings.${reading}(run, "${name}")[${index.replaceAll(",", ", ")}]`,
    ],
  };
}

/** `name[...lead]`, which loads with the way to trace each of its cells. */
export function slice(shown: Live, name: string, ...lead: number[]) {
  const [source, onTrace] = [tensor(shown, name, lead.join()), tracer(shown, name, ...lead)];
  const load = async (abort?: AbortSignal) => ({ ...await source.load(abort), onTrace });
  return { ...source, load };
}

export function weight(
  { model, recipe }: Live,
  name: string,
  index?: string,
  fit?: Slice["fit"],
): Source<Tensor> {
  return {
    label: name + subscript(index),
    ...array(
      model.id,
      (more) => modelRoutePath(model.id, "weights/{name}", { name, index, ...more }),
      fit,
    ),
    recipe,
    python: [`model.weights["${name}"]${subscript(index)}`],
  };
}

const routeName = (route: string) => route.replace(/\/\{.*/, "");

export function aboutRun<Route extends RunRoute>(
  { run, recipe }: Live,
  route: Route,
  options: Options<`/api/runs/{id}/${Route}`>,
  ...python: string[]
) {
  return {
    label: routeName(route),
    path: runPath(run, route, options as object),
    recipe,
    python,
    load: (abort?: AbortSignal) => askRun(run, route, options, abort),
  };
}

export function aboutModel<Route extends ModelRoute>(
  { model, recipe }: Live,
  route: Route,
  options: Options<`/api/models/{id}/${Route}`>,
  ...python: string[]
) {
  return {
    label: routeName(route),
    path: modelRoutePath(model.id, route, options as object),
    recipe,
    python,
    load: (abort?: AbortSignal) => askModel(model.id, route, options, abort),
  };
}

/** Any source as a table. Posting the recipe makes sure that the server knows the run. */
export async function csvFile({ path, recipe, second, posted }: Source): Promise<Blob> {
  const url = new URL(path, location.origin);
  url.searchParams.set("format", "csv");
  if (path.startsWith("/api/runs/")) await streamRun(recipe);
  if (second) await streamRun(second);
  return new Blob([await bytes(url.pathname + url.search, posted && posting(posted, "text/csv"))]);
}
