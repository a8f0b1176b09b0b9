/** Requests about a training run. */

import { cached } from "./cache.ts";
import type { ServerEvent } from "./events.ts";
import { bytes, events, json, parseJson, posting } from "./http.ts";
import { modelCall } from "./models.ts";
import { address, type Options } from "./routes.ts";
import type { Schemas } from "./types.ts";

export type TrainingRecipe = Schemas["TrainingRecipe"];
export type Curve = Schemas["TrainingCurve"];
export type Plan = Schemas["TrainingPlan"];
export type TrainingPoint = Schemas["TrainingPoint"];
export type Milestone = Schemas["Milestone"];
export type Glimpse = Schemas["Glimpse"];
export type SlowStep = Schemas["SlowStep"];
type UpdateOptions = Omit<Options<"/api/trainings/{id}/steps/{number}/update">, "number">;

export const fetchTrainingChoices = (signal?: AbortSignal) =>
  json<Schemas["TrainingChoices"]>("/api/trainings", { signal });

/** The whole curve. `onMore` gets it as it grows, and aborting stops the training. */
export function streamTraining(
  recipe: TrainingRecipe,
  signal: AbortSignal,
  onMore: (curve: Curve) => void = () => {},
): Promise<Curve> {
  let plan: Plan;
  const [points, milestones]: [TrainingPoint[], Milestone[]] = [[], []];
  function hear({ event, data }: ServerEvent) {
    if (event === "plan") plan = data as Plan;
    if (event === "milestone") milestones.push(data as Milestone);
    if (event !== "step") return;
    // A step's milestones follow it, so it is told of once the next has come.
    if (points.length % plan.every === 1) {
      onMore({ plan, points: [...points], milestones: [...milestones], failure: null });
    }
    points.push(data as TrainingPoint);
  }
  const call = posting(recipe, "text/event-stream", signal);
  const load = () =>
    events("/api/trainings", call, ({ event }) => event === "curve", hear)
      .then((curve) => Response.json(curve).arrayBuffer());
  return cached(`/api/trainings ${call.body}`, load, signal).then(parseJson);
}

function askStep<T>(id: string, rest: string, options: object, signal?: AbortSignal): Promise<T> {
  const path = address(`/api/trainings/${id}/steps/${rest}`, options);
  return cached(path, () => bytes(path, modelCall(id, { signal })), signal).then(parseJson);
}

export const fetchGlimpse = (id: string, step: number, prompt: string, signal?: AbortSignal) =>
  askStep<Glimpse>(id, `${step}`, { prompt }, signal);

export const fetchUpdate = (id: string, step: number, of: UpdateOptions, signal?: AbortSignal) =>
  askStep<SlowStep>(id, `${step}/update`, of, signal);
