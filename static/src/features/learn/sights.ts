/** What the chosen step's model, and those of the small copies, do with the prompt. */

import { computed, signal } from "@preact/signals";
import { fetchGlimpse, type Glimpse, type Plan } from "../../api/training.ts";
import { upTo } from "../../basics/arrays.ts";
import { until } from "../../basics/waiting.ts";
import * as link from "../../selection/learn/link.ts";
import { resource } from "../../selection/resource.ts";
import type { Sight } from "./reading.ts";
import { TASKS } from "./tasks.ts";
import { current, curve, length, reach, reasonFor, runId, stride, trained } from "./training.ts";

/** How far through the run each small copy is. Samples of a text are written less often. */
const SHARES = { threads: [0, 0.3, 0.5, 1], samples: [0, 0.25, 0.5, 1] };

export const prompt = computed(() => link.letters.value ?? curve.value?.plan.prompt ?? "");

/** Unless one is chosen, a block's first head to reach a milestone. */
export const heads = computed(() => {
  const { blocks, heads } = link.training.value;
  return upTo(blocks).map((block) => {
    const chosen = link.drawnHeads.value?.[block] ?? heads;
    const first = curve.value?.milestones.find((each) => each.block === block);
    return chosen < heads ? chosen : first?.head ?? 0;
  });
});

interface Seen {
  plan: Plan;
  task: link.Task;
  prompt: string;
  step: number;
  glimpse: Glimpse;
}

export function markingOf(task: link.Task, plan: Plan, prompt: string) {
  const marking = TASKS[task].mark([...prompt]);
  return prompt === plan.prompt ? { ...marking, right: plan.answer } : marking;
}

function sightOf({ plan, task, prompt, step, glimpse: { ids, patterns, chances } }: Seen): Sight {
  return {
    ...markingOf(task, plan, prompt),
    step,
    letters: ids.map((id) => plan.letters[id]),
    alphabet: plan.letters,
    patterns: patterns.map((own, block) => own[heads.value[block]] ?? own[0]),
    chances,
  };
}

/** It reads the signals at once, so that a resource follows them. `null` until there is a run. */
export function glimpser(abort: AbortSignal) {
  if (!runId.value || !prompt.value) return null;
  const asked = { plan: curve.peek()!.plan, task: link.training.peek().task, prompt: prompt.value };
  return async (step: number): Promise<Seen> => (
    { ...asked, step, glimpse: await fetchGlimpse(asked.plan.id, step, asked.prompt, abort) }
  );
}

const seen = signal<Seen | null>(null);
const refused = signal<string | null>(null);

/** A drag lets each answer arrive before it asks for the next, or none ever would. */
const looking = resource(async (abort) => {
  const see = glimpser(abort);
  refused.value = null;
  while (see) {
    const step = current.peek();
    try {
      const made = await see(step);
      abort.throwIfAborted();
      [seen.value, refused.value] = [made, null];
    } catch (error) {
      refused.value = reasonFor(error as Error, abort);
    }
    await until(() => current.value !== step, abort);
  }
});

/** It stays until the next has come. */
export const sight = computed(() => {
  looking.value;
  return seen.value && sightOf(seen.value);
});

const isOfNow = ({ plan, prompt: own }: Seen) => plan.id === runId.value && own === prompt.value;

export const sightBehind = computed(() =>
  !seen.value || !isOfNow(seen.value) || seen.value.step !== current.value
);

/** Why the prompt has no threads. */
export const promptRefusal = computed(() =>
  runId.value && !prompt.value ? "Type a few letters, to see their threads." : refused.value
);

export const writesSamples = computed(() => link.training.value.task === "text");

export const copySteps = computed(() =>
  writesSamples.value
    ? SHARES.samples.map((share) => share * length.value)
    : SHARES.threads.map((share) => Math.round(share * length.value / stride.value) * stride.value)
);

export const copiesReached = computed(() =>
  copySteps.value.filter((step) => step <= Math.min(reach.value, trained.value)).length
);

const copiesSeen = resource((abort) => {
  const see = writesSamples.value ? null : glimpser(abort);
  // The large drawing says why, if the prompt is refused.
  return see && Promise.all(copySteps.value.slice(0, copiesReached.value).map(see))
    .catch((error) => (reasonFor(error, abort), []));
});

export const copies = computed(() =>
  copiesSeen.value?.filter(isOfNow).slice(0, copiesReached.value).map(sightOf) ?? []
);
