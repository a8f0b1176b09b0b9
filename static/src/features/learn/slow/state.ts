/** One step, slowly: the page shows that step's model, on a sequence of its batch. */

import { batch, computed, signal } from "@preact/signals";
import { stepIn } from "../../../api/models.ts";
import { fetchUpdate, type SlowStep } from "../../../api/training.ts";
import { indexOfLargest } from "../../../basics/arrays.ts";
import * as link from "../../../selection/learn/link.ts";
import { readLink, writeLink } from "../../../selection/linked.ts";
import { resource } from "../../../selection/resource.ts";
import { modelId, recipe } from "../../../selection/run.ts";
import { sheet, tour } from "../../../selection/selection.ts";
import { shown, stale } from "../../../selection/shown.ts";
import { describeStep, isLearnField, learnFields, openLearn } from "../opening.ts";
import { reasonFor } from "../training.ts";

export const isSlow = computed(() =>
  !!link.slowly.value && !sheet.value && !tour.value && !!stepIn(modelId.value)
);

/** It goes on to the next phase by itself. */
export const unattended = signal(false);

/** The page that lay behind Learn. */
let behind: [string, string][] = [];

const answer = resource(async (abort) => {
  const [id, at] = [modelId.value, stepIn(modelId.value)];
  if (!isSlow.value || !at) return null;
  const [name, index] = [link.weight.value ?? undefined, link.weightCell.value?.join()];
  const ask = (of: object) => fetchUpdate(at.run, at.number, of, abort);
  try {
    return { id, step: await ask({ name, index }), refusal: null };
  } catch (error) {
    const refusal = reasonFor(error as Error, abort);
    return { id, step: await ask({ name }).catch(() => ask({})), refusal };
  }
});

/** The server's working of the step whose model is open. */
export const working = computed(() =>
  answer.value?.id === modelId.value ? answer.value.step : null
);

/** Another prompt or an edit is no longer this step. */
export const strays = computed(() => {
  const { model: _, prompt, ...rest } = recipe.value ?? {};
  const runs = prompt !== undefined || "ids" in rest;
  return runs && !!working.value &&
    (prompt !== working.value.sequence.text || Object.keys(rest).length > 0);
});

/** The stage shows the step's own run. */
export const isStaged = computed(() =>
  !!working.value && !strays.value && !stale.value && !!shown.value?.run
);

/** Why it follows another cell than the chosen one. */
export const cellRefusal = computed(() => answer.value?.refusal ?? null);

export function guessAt(
  { sequence: { text, answers, losses, counted } }: SlowStep,
  position: number,
) {
  // Until the step's own run is on screen, the position may be another prompt's.
  const at = Math.min(position, losses.length - 1);
  return { letter: [...text][at], right: [...answers][at], loss: losses[at], counts: counted[at] };
}

/** Of the guesses that count. A lesson stores this one's gradient. */
const worstGuess = ({ sequence: { losses, counted } }: SlowStep) =>
  indexOfLargest(losses.map((loss, at) => counted[at] ? loss : -1));

export async function playSlowly(run: string, number: number): Promise<void> {
  const [model, step] = await Promise.all([
    describeStep(run, number),
    fetchUpdate(run, number, {}),
  ]);
  if (!link.learning.value && !isSlow.value) return;
  if (link.learning.value) behind = [...writeLink()];
  const position = worstGuess(step);
  const own = {
    model,
    prompt: step.sequence.text,
    position: `${position}`,
    toward: `${step.sequence.targets[position]}`,
    against: "none",
    step: `${number}`,
    slowly: "forward",
  };
  batch(() => {
    readLink(new URLSearchParams({ ...Object.fromEntries(learnFields()), ...own }));
    unattended.value = true;
  });
}

export function leaveSlowly(): void {
  batch(() => {
    openLearn();
    const now = learnFields();
    const model = behind.length ? [] : [["model", modelId.value!]];
    const then = behind.filter(([name]) => !isLearnField(name));
    readLink(new URLSearchParams([...now, ...then, ...model, ["sheet", "learn"]]));
  });
}

/** It counts from 1, as a caption does. Turning past the last phase leaves. */
export function turnTo(number: number): void {
  if (number > link.PHASES.length) return leaveSlowly();
  batch(() => {
    unattended.value = false;
    link.slowly.value = link.PHASES[Math.max(number, 1) - 1];
  });
}
