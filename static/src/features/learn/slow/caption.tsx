/** Says what the step is doing, in the bar's place. */

import { computed } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { backend } from "../../../api/backend.ts";
import { stepIn } from "../../../api/models.ts";
import type { SlowStep } from "../../../api/training.ts";
import type { ModelDescription } from "../../../api/types.ts";
import { formatValue, signed } from "../../../basics/numbers.ts";
import { subscripted } from "../../../model/cells.ts";
import { amendAddress } from "../../../selection/history.ts";
import { PHASES, slowly } from "../../../selection/learn/link.ts";
import { perform } from "../../../selection/resource.ts";
import { modelId, recipe } from "../../../selection/run.ts";
import { shown, shownPosition, stale } from "../../../selection/shown.ts";
import { against, toward } from "../../../selection/trace/state.ts";
import { Caption } from "../../../widgets/caption.tsx";
import { Icon } from "../../../widgets/controls/icon.tsx";
import { quoted } from "../sentences.ts";
import { direct, type Phase, showWeight } from "./director.ts";
import { guessAt, leaveSlowly, playSlowly, turnTo, working } from "./state.ts";

const TITLES = ["Values flow up", "The loss", "Gradients flow down", "One weight moves"];
const number = computed(() => PHASES.indexOf(slowly.value!) + 1);

function says(phase: Phase, step: SlowStep, position: number): string {
  const { letter, right, loss, counts } = guessAt(step, position);
  const { cell } = step;
  return {
    forward: `Step ${step.number} draws a batch of ${step.sequences} sequences, and this is the ` +
      "first. Each layer is computed from those below it, up to a guess at every next letter.",
    loss: `After ${quoted(letter)} comes ${quoted(right)}. Minus the log of its chance is that ` +
      `guess's loss: ${formatValue(loss)}${counts ? "" : ", which this task does not count"}. ` +
      `The mean over the batch's ${step.counted} counted guesses is ${formatValue(step.loss)}.`,
    backward: `Each cell shows which way it would move to make ${quoted(right)} likelier: orange ` +
      "is up, and blue is down. The loss's gradient is the opposite, averaged over every counted guess.",
    update: `${subscripted(cell)} has a gradient of ${signed(cell.gradient, formatValue)}, and ` +
      `AdamW takes it from ${formatValue(cell.value)} to ${formatValue(cell.new_value)}. With ` +
      `every weight moved, this batch's loss goes from ${formatValue(step.loss)} to ` +
      `${formatValue(step.loss_after)}.`,
  }[phase];
}

function Director({ step, model }: { step: SlowStep; model: ModelDescription }) {
  const [phase, position] = [slowly.value!, shownPosition.value];
  useEffect(() => {
    const controller = new AbortController();
    direct(phase, model, controller.signal).catch((error) => {
      if (!controller.signal.aborted) throw error;
    });
    return () => controller.abort();
  }, [phase, model.id]);
  useEffect(() => {
    if (phase === "update") showWeight(model, step.cell.name);
  }, [phase, step.cell.name]);
  useEffect(
    () =>
      amendAddress(
        () => ([toward.value, against.value] = [step.sequence.targets[position], "none"]),
      ),
    [position],
  );
  return null;
}

export function SlowCaption() {
  const [step, model, { run, number: now }] = [
    working.value,
    shown.value?.model,
    stepIn(modelId.value)!,
  ];
  // Another prompt or an edit is no longer this step, so the page is left to the user.
  const own = { model: modelId.value, prompt: step?.sequence.text };
  const strays = !!step && Object.keys(recipe.value!).length > 1 &&
    JSON.stringify(recipe.value) !== JSON.stringify(own);
  useEffect(() => void (strays && amendAddress(() => (slowly.value = null))), [strays]);
  const ready = step && !strays && model?.id === modelId.value && shown.value!.run && !stale.value;
  return (
    <Caption
      {...{ number, turnTo }}
      titles={TITLES}
      leave={leaveSlowly}
      look="slow"
      name="step"
      action={slowly.value === "update" &&
        backend.holds(`trainings/${run}/steps/${now + 1}/update`) && (
        <button
          type="button"
          class="button"
          onClick={() => perform(() => playSlowly(run, now + 1))}
        >
          <Icon name="step" /> The next step
        </button>
      )}
    >
      {ready && <Director step={step} model={model} />}
      {ready && <p>{says(slowly.value!, step, shownPosition.value)}</p>}
    </Caption>
  );
}
