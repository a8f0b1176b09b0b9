import { computed } from "@preact/signals";
import { type Progress, step } from "../../selection/learn/link.ts";
import { nats } from "./curve/axes.ts";
import { answerOf, isCircuit } from "./reading.ts";
import { percent } from "./sentences.ts";
import { sight, sightBehind } from "./sights.ts";
import { current, curve, lastStep } from "./training.ts";

export const progress = computed((): Progress | null => {
  if (!sight.value || !curve.value) return null;
  const { letter, chance, isRight } = answerOf(sight.value);
  return {
    ...{ letter, isRight, chance: percent(chance), isCircuit: isCircuit(sight.value) },
    step: current.value,
    loss: nats(curve.value.points[current.value].loss!),
    behind: sightBehind.value || current.value < Math.min(step.value, lastStep.value),
  };
});
