/** Having a model survey its own text. */

import { events, posting } from "./http.ts";
import { modelCall } from "./models.ts";
import type { Schemas } from "./types.ts";

export type SurveyState = Schemas["SurveyState"];
export type SurveyProgress = Schemas["SurveyProgress"];

/** Aborting stops the server's work too. */
export function streamSurvey(
  model: string,
  onProgress: (progress: SurveyProgress) => void,
  abort: AbortSignal,
) {
  return events<SurveyState>(
    "/api/surveys",
    modelCall(model, posting({ model }, "text/event-stream", abort)),
    ({ event }) => event === "survey",
    ({ data }) => onProgress(data as SurveyProgress),
  );
}
