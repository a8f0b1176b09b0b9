/** Where a section's numbers come from. It loads and offers them from this one description. */

import {
  askModel,
  askRun,
  fetchReading,
  fetchTensor,
  fetchTensorFile,
  fetchWeight,
  modelRoutePath,
  runPath,
  type Slice,
  streamRun,
  type Tensor,
  tensorPath,
} from "../../api/client.ts";
import { parseNpy } from "../../api/npy.ts";
import { bytes, posting } from "../../api/http.ts";
import type { ModelRoute, Options, RunRoute } from "../../api/routes.ts";
import type { Recipe } from "../../api/types.ts";
import { isEdited, type Live } from "../../selection/inspector.ts";

export interface Source<T = unknown> {
  label: string;
  path: string;
  /** The run that it is about, if any. */
  recipe: Recipe;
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

/** `fit` applies to what is drawn. What is offered is never pooled. */
export function tensor(
  shown: Live,
  name: string,
  index?: string,
  fit?: Slice["fit"],
): Source<Tensor> {
  const { run, recipe } = shown;
  return {
    label: name + subscript(index),
    path: tensorPath(run, name, { index }, "npy"),
    recipe,
    python: [`run["${name}"${spaced(index)}]`],
    load: (abort) => fetchTensor(run, name, { index, fit }, abort),
    file: (format) => fetchTensorFile(run, name, { index }, format),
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
  const path = (format?: "npy") =>
    runPath(run, "tensors/{name}/{reading}", { name, reading, index, format });
  return {
    label: `${name} ${reading}${subscript(index)}`,
    path: path("npy"),
    recipe,
    python: [
      "from exploded.analysis import readings",
      `readings.${reading}(run, "${name}")[${index.replaceAll(",", ", ")}]`,
    ],
    load: (abort) => fetchReading(run, path("npy"), abort).then(parseNpy),
    file: async (format) => new Blob([await fetchReading(run, path(format))]),
  };
}

/** A part of the shown block. */
export const inBlock = (shown: Live, name: string, index?: string) =>
  tensor(shown, `${shown.name}.${name}`, index);

/** A part of the shown attention. */
export const inAttention = (shown: Live, name: string, index?: string) =>
  inBlock(shown, `${shown.sublayer}.${name}`, index);

export function weight(
  { model, recipe }: Live,
  name: string,
  index?: string,
  fit?: Slice["fit"],
): Source<Tensor> {
  const path = (format?: "npy") =>
    modelRoutePath(model.id, "weights/{name}", { name, index, format });
  return {
    label: name + subscript(index),
    path: path("npy"),
    recipe,
    python: [`model.weights["${name}"]${subscript(index)}`],
    load: (abort) => fetchWeight(model.id, name, { index, fit }, abort),
    file: async (format) => new Blob([await bytes(path(format))]),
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

/** A tensor of another run than the shown one, whose id is known only once it has been posted. */
export function ofRecipe(shown: Live, recipe: Recipe, name: string, index: string): Source<Tensor> {
  const posted = async (abort?: AbortSignal) =>
    tensor({ ...shown, run: await streamRun(recipe, abort) }, name, index);
  const { label, path, python } = tensor(shown, name, index);
  return {
    label: `${label} for “${recipe.prompt ?? recipe.ids!.join(" ")}”`,
    path: path.replace(shown.run.id, RUN_ID),
    recipe,
    python,
    load: async (abort) => (await posted(abort)).load(abort),
    file: async (format) => (await posted()).file!(format),
  };
}

/** Any source as a table. Posting the recipe makes sure that the server knows the run. */
export async function csvFile({ path, recipe, posted }: Source): Promise<Blob> {
  const url = new URL(path, location.origin);
  url.searchParams.set("format", "csv");
  if (path.startsWith("/api/runs/")) {
    url.pathname = url.pathname.replace(RUN_ID, (await streamRun(recipe)).id);
  }
  return new Blob([await bytes(url.pathname + url.search, posted && posting(posted, "text/csv"))]);
}

/** In a path, for the id that posting the recipe gives. */
export const RUN_ID = "RUN_ID";
