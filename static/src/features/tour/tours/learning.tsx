/** A small model trains, in Learn. */

import type { ComponentChildren } from "preact";
import type { Progress } from "../../../selection/learn/link.ts";
import { LEARNING } from "../../../selection/lesson/on_show.ts";
import { slots } from "../../../widgets/slots.ts";
import { type Chapter, type Tour, word } from "../chapter.tsx";

/** The usual run at one step, and either its threads or its curve. */
function at(step: number, sight: string, reads: (now: Progress) => ComponentChildren) {
  const usual = Object.fromEntries(LEARNING.map((name) => [name, null]));
  return {
    fields: { ...usual, sheet: "learn", step: `${step}` },
    sight,
    Reads() {
      const now = slots.progress.value;
      return <span data-behind={!now || now.behind}>{now && reads(now)}</span>;
    },
  };
}

const answer = ({ step, letter, chance, isRight }: Progress) => (
  <>
    {step ? "Trained this far" : "Untrained"}, it says {word({ text: letter })}, at <b>{chance}</b>
    {isRight !== null && `, which is ${isRight ? "right" : "wrong"}`}.
  </>
);

const loss = ({ step, loss }: Progress) => (
  <>
    At <b>step {step}</b> it is <b>{loss}</b>.
  </>
);

const chapters: Chapter[] = [
  {
    number: 20,
    title: "It starts at random",
    says: () =>
      "A model's stored numbers start out random. This small one must learn to continue a repeat.",
    ...at(0, "threads", answer),
  },
  {
    number: 21,
    title: "How wrong is it?",
    says: () =>
      "The loss measures how wrong its guesses are. Each step nudges every stored number, to make the loss smaller.",
    ...at(100, "curve", loss),
  },
  {
    number: 22,
    title: "Then it clicks",
    says: () =>
      "Nothing changes but more examples, and more nudges. Yet the loss can fall suddenly.",
    ...at(200, "curve", loss),
  },
  {
    number: 23,
    title: "What it found",
    says: () => "Nobody told it how.",
    ...at(
      400,
      "threads",
      ({ isCircuit }) =>
        isCircuit
          ? "The lower block has learned to look one letter back. The upper one uses that, to find what followed last time."
          : "On these letters, and at this step, its threads form no circuit for copying.",
    ),
  },
  {
    number: 24,
    title: "The same question again",
    says: () =>
      "Large models learn in just this way, by guessing what comes next in far more text.",
    ...at(400, "threads", answer),
  },
];

export const learning: Tour = {
  title: "How it learns",
  about: "A small model trains, from random numbers to a circuit",
  chapters,
};
