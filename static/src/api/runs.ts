/** Requests that make the model work, and keeping a run alive on a server that forgets it. */

import { signal } from "@preact/signals";
import type { ServerEvent } from "./events.ts";
import { type Call, events, json, posting } from "./http.ts";
import { modelCall } from "./models.ts";
import type {
  BlockEvent,
  Generation,
  Recipe,
  RunSummary,
  Schemas,
  SweepRecipe,
  SweepResult,
  TokenEvent,
} from "./types.ts";

function stream<T>(
  path: string,
  body: { model: string },
  last: string,
  onEvent: (event: ServerEvent) => void,
  abort?: AbortSignal,
) {
  const call = modelCall(body.model, posting(body, "text/event-stream", abort));
  return events<T>(path, call, ({ event }) => event === last, onEvent);
}

/** A server that has restarted needs a run's recipe again. A run leaves once it is outdated. */
const recipes = new WeakMap<RunSummary, Recipe>();

/** Counts the runs whose recipe now gives another run, as it does when the weights have changed. */
export const outdatings = signal(0);

/** Nothing more can be read of a run. It is no fault: a fresh one is on its way. */
export class Outdated extends Error {}

/** A call about a run, whose recipe is posted again if the server has forgotten it. */
export function runCall(run: RunSummary, call: Call): Call {
  async function remind() {
    const recipe = recipes.get(run);
    if (recipe) {
      const post = modelCall(
        run.model,
        posting(recipe, "application/json", call.signal ?? undefined),
      );
      if ((await json<RunSummary>("/api/runs", post)).id === run.id) return;
    }
    if (recipes.delete(run)) outdatings.value++;
    throw new Outdated("The model's weights have changed, so the prompt is being run again.");
  }
  return { ...call, remind };
}

/** Telling of each block takes a fifth of a short run's time, and nobody would see it. */
const QUIET_SECONDS = 0.2;

export async function streamRun(
  recipe: Recipe,
  abort?: AbortSignal,
  onBlock?: (event: BlockEvent) => void,
): Promise<RunSummary> {
  const onEvent = ({ event, data }: ServerEvent) =>
    event === "block" && onBlock?.(data as BlockEvent);
  const path = `/api/runs?quiet=${QUIET_SECONDS}`;
  const run = await stream<RunSummary>(path, recipe, "run", onEvent, abort);
  recipes.set(run, recipe);
  return run;
}

/** The ids that the model writes. There are fewer if it ends, or the context fills. */
export async function generate(generation: Generation, abort?: AbortSignal): Promise<number[]> {
  const ids: number[] = [];
  const onEvent = ({ event, data }: ServerEvent) =>
    event === "token" && ids.push((data as TokenEvent).id);
  await stream("/api/generate", generation, "stop", onEvent, abort);
  return ids;
}

/** `onRow` follows each block of each pair. Aborting stops the server's work too. */
export function streamSweep(recipe: SweepRecipe, onRow: () => void, abort: AbortSignal) {
  const onEvent = ({ event }: ServerEvent) => event === "row" && onRow();
  return stream<SweepResult>("/api/sweeps", recipe, "sweep", onEvent, abort);
}

/** The edges come first, and then each point of the curve. */
export const streamCircuit = (
  recipe: Schemas["CircuitRecipe"],
  onEvent: (event: ServerEvent) => void,
  abort: AbortSignal,
) => stream<Schemas["CircuitResult"]>("/api/circuits", recipe, "circuit", onEvent, abort);
