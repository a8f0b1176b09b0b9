/** Says what the step is doing, in the bar's place. */

import { computed } from "@preact/signals";
import { backend } from "../../../api/backend.ts";
import { stepIn } from "../../../api/models.ts";
import type { SlowStep } from "../../../api/training.ts";
import { formatValue, signed } from "../../../basics/numbers.ts";
import { subscripted } from "../../../model/cells.ts";
import { PHASES, slowly } from "../../../selection/learn/link.ts";
import { perform } from "../../../selection/resource.ts";
import { modelId } from "../../../selection/run.ts";
import { shownPosition } from "../../../selection/shown.ts";
import { Caption } from "../../../widgets/caption.tsx";
import { Icon } from "../../../widgets/controls/icon.tsx";
import { quoted } from "../sentences.ts";
import type { Phase } from "./director.ts";
import { guessAt, isStaged, leaveSlowly, playSlowly, turnTo, working } from "./state.ts";

const TITLES = ["Values flow up", "The loss", "Gradients flow down", "One weight moves"];
const number = computed(() => PHASES.indexOf(slowly.value!) + 1);

function says(phase: Phase, step: SlowStep, position: number): string {
  const { letter, right, loss, counts } = guessAt(step, position);
  const { cell } = step;
  const after = step.loss_after === null ? "no number at all (NaN)" : formatValue(step.loss_after);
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
      `${after}.`,
  }[phase];
}

export function SlowCaption() {
  const { run, number: now } = stepIn(modelId.value)!;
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
      {isStaged.value && <p>{says(slowly.value!, working.value!, shownPosition.value)}</p>}
    </Caption>
  );
}
