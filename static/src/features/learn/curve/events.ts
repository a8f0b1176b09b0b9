/** What the curve says has happened by a step. All of it is measured. */

import type { Curve, Milestone } from "../../../api/training.ts";
import { counted } from "../../../basics/numbers.ts";
import type { Settings } from "../../../selection/learn/link.ts";
import { colourOf } from "../drawing/paint.ts";

export interface Happening {
  step: number;
  loss: number;
  colour: string;
  words: string;
}

export const HELD_OUT = "var(--head-0)";

const DOES: Record<Milestone["role"], string> = {
  previous: "looks one back",
  induction: "finds what followed",
};

/** A rise of the held-out loss by this many nats is more than its noise. */
const OVERFIT = 0.15;
const MOST_TOLD = 4;

/** The first head of each block to take up each role. */
function firsts({ milestones, points }: Curve, step: number): Happening[] {
  const passed = milestones.filter((each) => each.step <= step);
  return [...Map.groupBy(passed, ({ role, block }) => `${role} ${block}`).values()]
    .map(([{ step, role, block }]) => ({
      step,
      loss: points[step].loss!,
      colour: colourOf(block),
      words: `A block ${block} head ${DOES[role]}`,
    }));
}

function overfitting({ points }: Curve, step: number): Happening[] {
  const measured = points.slice(0, step + 1)
    .flatMap(({ number, held_out_loss: loss }) => loss == null ? [] : { step: number, loss });
  const best = measured.toSorted((a, b) => a.loss - b.loss)[0];
  const overfits = best && measured.at(-1)!.loss > best.loss + OVERFIT &&
    points[step].loss! < points[best.step].loss!;
  return overfits ? [{ ...best, colour: HELD_OUT, words: "Best held out. Then it overfits" }] : [];
}

/** Only a text is seen more than once, so only a text can be memorised. */
export const happenings = (curve: Curve, step: number, isText: boolean) =>
  [...isText ? overfitting(curve, step) : [], ...firsts(curve, step)]
    .slice(0, MOST_TOLD).sort((a, b) => a.step - b.step);

/** What sets one run apart from another. */
export const difference = (own: Settings, from: Settings) =>
  [
    own.blocks !== from.blocks && counted(own.blocks, "block"),
    own.heads !== from.heads && counted(own.heads, "head"),
    own.learning_rate !== from.learning_rate && `rate ${own.learning_rate}`,
    own.seed !== from.seed && `seed ${own.seed}`,
  ].filter(Boolean).join(", ");
