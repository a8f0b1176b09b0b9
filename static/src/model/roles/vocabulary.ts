/** From a token to its first vector, and from the last vector to the answer. */

import { counted, formatCount as n } from "../../basics/numbers.ts";
import { hasEncoder, hasStep } from "../parts.ts";
import type { Role, Subject, Topic } from "./entry.ts";
import { capped, product, sentences, timesFactor } from "./notation.ts";
import { answerCount, chancesOf, hasLabels, writes } from "../task.ts";
import { answerWords } from "./answers.ts";
import { CHANCES, howAnswered } from "./prediction_head.ts";

export const TOKENS: Topic = {
  name: "Tokens",
  opens: ["embedding"],
  how: ({ spec: { vocabulary, width } }) => [
    `The tokenizer cuts the text into pieces from a list of ${n(vocabulary)}.`,
    "A piece's id is its place in that list.",
    `The id picks a row of ${n(width)} learned numbers, called channels. ` +
    "The blocks see only those.",
  ],
};

const howWritten = ({ model, spec: { vocabulary } }: Subject) => [
  `The token's last vector is matched with each of ${n(vocabulary)} rows. Each match is a logit.`,
  CHANCES.softmax,
  "One token is drawn by those odds and added to the text. " +
  `Then the ${hasEncoder(model) ? "decoder" : "model"} runs again.`,
];

export const LOGITS: Topic = {
  name: "Logits",
  opens: ["logits"],
  kin: /^(logits|ln_final\.scaled)/,
  how: (subject) => (writes(subject.model) ? howWritten : howAnswered)(subject),
};

const capOf = ({ part }: Subject) => part.settings.cap;

/** The product with the table, or the soft cap that follows it. */
const UNEMBEDDING: Role = {
  topic: LOGITS,
  title: (subject) =>
    capOf(subject) ? "Capped logits" : hasLabels(subject.model) ? "Classifier" : "Unembedding",
  sentence(subject) {
    const [{ model, spec: { vocabulary, tied } }, cap] = [subject, capOf(subject)];
    if (!cap && hasLabels(model)) {
      const labels = counted(answerCount(model), answerWords(model).entry);
      return chancesOf(model) === "none"
        ? `Reads ${labels} off a token's vector, as plain numbers.`
        : `Gives ${labels} a score each, the logit, by a token's vector.`;
    }
    return cap
      ? `A soft cap leaves small logits nearly as they are, and keeps every one within ±${cap}.`
      : sentences(
        `Gives each of the ${n(vocabulary)} tokens a score, its logit, for ${
          writes(model) ? "coming next" : "standing in this place"
        }.`,
        tied && "It uses the embedding's table again.",
      );
  },
  formula: ({ part, part: { role, settings: { cap } } }) => [
    `${role === "logits" ? "logits" : "uncapped"} = ${
      cap ? capped(cap, "uncapped") : product(part, "x")
    }`,
  ],
  noun: "logit",
  comes: (subject) =>
    capOf(subject)
      ? "A soft cap: a small logit passes almost unchanged, and none gets past the cap."
      : `How well the final vector matches this ${answerWords(subject.model).entry}'s row of ` +
        `${n(subject.spec.width)} learned numbers.`,
};

export const ROLES: Record<string, Role> = {
  embedding: {
    topic: TOKENS,
    sentence: ({ model, part }) =>
      `Each token's id picks one row of a learned table. That row${
        part.settings.scale === 1 ? "" : ", times a fixed scale,"
      } ${
        hasStep(model, "embedding_norm")
          ? "starts the token's vector"
          : "is the token's first vector"
      }.${hasEncoder(model) ? " Both towers use this table." : ""}`,
    formula: ({ spec, part: { settings: { scale } } }) => [
      `E_${n(spec.vocabulary)}×${n(spec.width)} [ id ] ` +
      (scale === 1 ? "" : timesFactor(spec, Number(scale))),
    ],
    noun: "embedding",
    comes: ({ part }) =>
      sentences(
        "It is looked up, not computed: the token's id picks a row of a learned table.",
        part.settings.scale !== 1 && "The row is then multiplied by a fixed scale.",
      ),
    weight: ["Embedding table", "table"],
  },
  scaled_output: {
    topic: LOGITS,
    title: "Output scale",
    sentence: "The last vector is scaled down by a fixed factor, just before the unembedding.",
    formula: ({ spec, part }) => [`x ${timesFactor(spec, Number(part.settings.by))}`],
    noun: "input",
  },
  uncapped_logits: { ...UNEMBEDDING, cell: "Uncapped logit" },
  logits: { ...UNEMBEDDING, cell: "Logit" },
  probabilities: {
    topic: LOGITS,
    sentence: ({ model }) =>
      chancesOf(model) === "sigmoid"
        ? CHANCES.sigmoid
        : `Softmax turns the logits into probabilities that sum to 1 over ${
          hasLabels(model) ? "the labels" : "the whole vocabulary"
        }.`,
    formula: ({ model }) => [`${chancesOf(model)} ( logits_${n(answerCount(model))} )`],
    cell: "Probability",
    noun: "probability",
    comes: ({ model }) =>
      chancesOf(model) === "sigmoid"
        ? "A sigmoid: 1 over 1 plus e to minus this logit. The other labels play no part."
        : "Softmax: e to this logit, over the sum of e to every logit. Taking away that sum's log does the dividing.",
  },
};
