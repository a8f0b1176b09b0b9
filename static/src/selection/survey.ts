/** The shown model's survey: whether it has one, making one, its lens, and running its examples. */

import { batch, computed, effect, signal } from "@preact/signals";
import { forgetAnswers } from "../api/cache.ts";
import { askModel, askRun, fetchLens } from "../api/client.ts";
import { streamSurvey, type SurveyState } from "../api/surveys.ts";
import type { RunSummary, Schemas } from "../api/types.ts";
import { formatCount } from "../basics/numbers.ts";
import { typePair, typePrompt } from "./actions.ts";
import { type Live, pairedKey } from "./inspector.ts";
import { linked, oneOf } from "./linked.ts";
import { perform, resource } from "./resource.ts";
import { chatting, modelId } from "./run.ts";
import * as selection from "./selection.ts";
import { shownRun } from "./shown.ts";

export type Example = Schemas["Example"];

/** Which the rail uses, where there is a fitted one. */
export const lensChoice = linked("lens", "fitted", oneOf("fitted", "plain"));

/** How many have been made from this page. */
const made = signal(0);

const answered = resource((abort) => {
  const [run] = [shownRun.value, made.value];
  return run && askModel(run.model, "survey", {}, abort).then((own) => ({ run, own }));
});

/** `null` until the server has said. */
export const survey = computed((): SurveyState | null =>
  answered.value && answered.value.run.model === shownRun.value?.model ? answered.value.own : null
);

export const hasLens = (state: SurveyState | null) => !!state?.tokens && state.lens;

export const surveyedText = ({ tokens, own }: SurveyState) =>
  `${formatCount(tokens)} tokens ${own ? "that the model wrote itself" : "of text"}`;

/** Gives the way to fetch each block's guess. A resource that calls this follows the choice. */
export function chosenLens() {
  const [wanted] = [lensChoice.value === "fitted", made.value];
  return async (run: RunSummary, position: number, abort?: AbortSignal) => {
    if (!wanted || !hasLens(await askModel(run.model, "survey", {}, abort))) {
      return fetchLens(run, position, abort);
    }
    return (await askRun(run, "lens/fitted", { position, count: 1 }, abort)).map(([best]) => best);
  };
}

/** While one is being made: how far it is, from 0 to 1. */
export const surveying = signal<number | null>(null);

let underWay: AbortController | null = null;

export const cancelSurvey = () => underWay?.abort();

/** Another model cancels it, since nothing on screen would then tell of it. */
export function startSurvey(): void {
  const [model, own] = [shownRun.value!.model, underWay = new AbortController()];
  const stop = effect(() => void (modelId.value !== model && own.abort()));
  surveying.value = 0;
  perform(async () => {
    try {
      await streamSurvey(model, ({ done, total }) => (surveying.value = done / total), own.signal);
      forgetAnswers();
      batch(() => {
        made.value++;
        lensChoice.value = "fitted";
      });
    } catch (error) {
      if (!own.signal.aborted) throw error;
    } finally {
      stop();
      if (underWay === own) surveying.value = null;
    }
  });
}

/** Run its passage, and follow its token. The text is given as ids too, if it splits otherwise. */
export function runExample({ tower }: Live, { text, ids, retypes, position, source }: Example) {
  batch(() => {
    if (selection.pair.value !== null) typePair(null);
    typePrompt(text);
    if (chatting.value) selection.chat.value = false;
    selection.bos.value = null;
    if (!retypes && tower.is_source) {
      selection.prompt.value = null;
      selection.sourceIds.value = ids;
    } else if (!retypes) selection.ids.value = ids;
    selection.position.value = position;
    pairedKey.value = source;
  });
}
