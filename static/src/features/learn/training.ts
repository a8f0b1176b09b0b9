/** The run that Learn shows, and those that lie under it. They train only while they are watched. */

import { batch, computed, signal } from "@preact/signals";
import { can } from "../../api/backend.ts";
import { type Curve, fetchTrainingChoices, streamTraining } from "../../api/training.ts";
import { explain, isFault } from "../../selection/faults.ts";
import * as link from "../../selection/learn/link.ts";
import { resource } from "../../selection/resource.ts";

/** Playback shows at most this many steps. A lesson holds the same ones. */
const MOST_FRAMES = 50;

export const choices = resource(fetchTrainingChoices);

export const usualSteps = computed(() =>
  choices.value?.tasks.find(({ id }) => id === link.training.value.task)?.steps
);
export const length = computed(() => link.steps.value ?? usualSteps.value ?? 0);

export const lacksText = computed(() => link.training.value.task === "text" && !link.ownText.value);

const recipeOf = (settings: link.Settings, steps: number) => (
  { ...settings, steps, ...settings.task === "text" && { text: link.ownText.value } }
);

/** It changes with the run, and with nothing else. */
export const runKey = computed(() => JSON.stringify(recipeOf(link.training.value, length.value)));

const furthest = signal({ key: "", step: 0 });

/** The curve is drawn as far as this run has been played or scrubbed. */
export const reach = computed(() =>
  Math.max(link.step.value, furthest.value.key === runKey.value ? furthest.value.step : 0)
);

export function goTo(step: number): void {
  batch(() => {
    furthest.value = { key: runKey.value, step: Math.max(reach.value, step) };
    link.step.value = step;
  });
}

/** The key of the run that Play has been pressed on. */
export const begun = signal("");

/** Until then, only step 0 is made. */
const trains = computed(() => reach.value > 0 || begun.value === runKey.value || !can("train"));

interface Answer {
  key: string;
  curve?: Curve;
  refusal?: string;
}

const latest = signal<Answer | null>(null);

/** The server's reason, for Learn to show in its own place. */
export function reasonFor(error: Error, abort: AbortSignal): string {
  if (abort.aborted || isFault(error)) throw error;
  return explain(error);
}

const streaming = resource((abort) => {
  if (!length.value || lacksText.value) return null;
  const key = runKey.value;
  const recipe = recipeOf(link.training.value, trains.value ? length.value : 0);
  function tell(curve: Curve) {
    const known = latest.peek()?.key === key ? latest.peek()!.curve?.points.length ?? 0 : 0;
    if (!abort.aborted && curve.points.length >= known) latest.value = { key, curve };
  }
  return streamTraining(recipe, abort, tell)
    .then(tell, (error) => void (latest.value = { key, refusal: reasonFor(error, abort) }));
});

const answer = computed(() => {
  streaming.value;
  return latest.value?.key === runKey.value ? latest.value : null;
});

export const curve = computed(() => answer.value?.curve ?? null);
export const refusal = computed(() => answer.value?.refusal ?? null);
export const runId = computed(() => curve.value?.plan.id ?? null);

/** The last step so far whose loss is a number. */
export const trained = computed(() =>
  curve.value?.points.findLast(({ loss }) => loss !== null)?.number ?? 0
);
export const lastStep = computed(() => curve.value?.failure ? trained.value : length.value);
/** The chosen step, or the nearest that there is so far. */
export const current = computed(() => Math.min(link.step.value, trained.value));

/** Steps between the frames of a playback. */
export const stride = computed(() => {
  const every = curve.value?.plan.every ?? 1;
  return every * Math.ceil(length.value / every / MOST_FRAMES);
});

const others = computed(() => {
  const own = link.training.value;
  return link.overlaid.value
    .filter((other) => other.task === own.task && link.nameOf(other) !== link.nameOf(own));
});

const otherCurves = resource(async (abort) => {
  const of = others.value;
  const recipes = length.value && !lacksText.value
    ? of.map((settings) => ({ settings, recipe: recipeOf(settings, length.value) }))
    : [];
  // A link's mistake in one of them costs only that curve.
  const curves = recipes.map(({ settings, recipe }) =>
    streamTraining(recipe, abort).then(
      (curve) => [{ settings, curve }],
      (error) => (reasonFor(error, abort), []),
    )
  );
  return { of, runs: (await Promise.all(curves)).flat() };
});

export const earlierRuns = computed(() =>
  otherCurves.value?.runs.filter(({ settings }) =>
    others.value.some((other) => link.nameOf(other) === link.nameOf(settings))
  ) ?? []
);

export const othersBehind = computed(() => otherCurves.value?.of !== others.value);

export function startAgain(): void {
  batch(() => {
    furthest.value = { key: "", step: 0 };
    link.step.value = 0;
  });
}

/** The text in the editor. It outlasts a visit to another task, whose link should not hold it. */
export const draft = signal<string | null>(null);

/** A run that has been played stays, as a curve under the new one. */
export function change(changes: Partial<link.Settings>): void {
  const [old, next] = [link.training.value, { ...link.training.value, ...changes }];
  if (link.nameOf(old) === link.nameOf(next)) return;
  batch(() => {
    const kept = [...others.value, ...reach.value ? [old] : []]
      .filter((other) => other.task === next.task && link.nameOf(other) !== link.nameOf(next));
    link.overlaid.value = kept.slice(-link.MOST_OVERLAID);
    if (next.task !== old.task) link.letters.value = link.steps.value = null;
    if (next.task !== "text" && link.ownText.value) {
      draft.value ??= link.ownText.value;
      link.ownText.value = "";
    }
    link.drawnHeads.value = link.weight.value = link.weightCell.value = null;
    link.training.value = next;
    startAgain();
  });
}

export function trainOn(text: string): void {
  if (text === link.ownText.value) return;
  batch(() => {
    [link.ownText.value, link.overlaid.value] = [text, []];
    link.letters.value = link.weightCell.value = null;
    startAgain();
  });
}
