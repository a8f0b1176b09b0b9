/** What reads the last vectors of a model that does not write: a layer, and then its logits. */

import { counted, formatCount as n } from "../../basics/numbers.ts";
import { type Activation, ACTIVATIONS } from "../activations.ts";
import { hasStep, towerOf } from "../parts.ts";
import { answerCount, chancesOf, hasLabels, taskOf } from "../task.ts";
import { answerWords } from "./answers.ts";
import type { Role, Subject, Topic } from "./entry.ts";
import { product } from "./notation.ts";

const bend = ({ spec }: Subject) => ACTIVATIONS[spec.head_activation as Activation];

export const HEAD: Topic = {
  name: "Prediction head",
  opens: ["head_units"],
  kin: /^head\.(pre|post)/,
  how: (subject) => [
    `After the last block, each of ${
      n(subject.spec.width)
    } units takes a weighted sum of a token's vector.`,
    `${bend(subject)} bends each sum, so the logits are not a plain sum of what the blocks wrote.`,
    hasLabels(subject.model)
      ? "The classifier reads those units."
      : "A norm follows, and then the unembedding.",
  ],
};

export const ROLES: Record<string, Role> = {
  head_projection: {
    topic: HEAD,
    sentence: ({ spec }) =>
      `Measures a token's last vector against ${n(spec.width)} learned directions, ` +
      "on the way to the logits. It has nothing to do with attention's heads.",
    formula: ({ part }) => [`pre = ${product(part, "x")}`],
    noun: "input",
  },
  head_units: {
    topic: HEAD,
    sentence: (subject) =>
      `The prediction head's units: ${bend(subject)} bends each of its measurements.`,
    formula: (subject) => [`${bend(subject)} ( pre_${n(subject.spec.width)} )`],
    cell: "Head unit",
    noun: "unit",
    comes: (subject) => `A weighted sum of the last vector, bent by ${bend(subject)}.`,
  },
};

export const CHANCES = {
  softmax: "Softmax raises e to each logit and divides by the total, which gives probabilities.",
  sigmoid:
    "A sigmoid turns each logit into a probability of its own. Several labels can hold at once, or none.",
  none: "The logits are the answer as they stand, and are no probabilities.",
};

/** Which tokens' logits are the answer. */
export function whereRead({ model }: Pick<Subject, "model">): string {
  const task = taskOf(model);
  if (task === "masked_token") {
    return "At a masked token, the scores say what fills the gap. Elsewhere the model can see the word.";
  }
  if (task === "token_label") return "Each token has an answer of its own.";
  return towerOf(model).causal
    ? "The text's answer is read at the last token, since it alone has seen all of the text."
    : "The text's answer is read at the first token alone, which has gathered from all the others.";
}

export function howAnswered(subject: Subject): string[] {
  const { model } = subject;
  return [
    `The token's last vector${
      hasStep(model, "head_layer") ? ", after the prediction head," : ""
    } is matched with ${counted(answerCount(model), "row")}, one for each ${
      answerWords(model).entry
    }. Each match is a logit.`,
    CHANCES[chancesOf(model)],
    whereRead(subject),
  ];
}
