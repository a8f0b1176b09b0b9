/** The stream, in each arrangement of a block. */

import { formatCount as n } from "../../basics/numbers.ts";
import { capitalised } from "../../basics/visible.ts";
import { hasStep, predicts, towerOf } from "../parts.ts";
import type { Role, Subject, Topic } from "./entry.ts";
import { timesFactor, writeNoun, writer } from "./notation.ts";
import { answerWords, PREDICTS_NOTHING } from "./answers.ts";

export const STREAM: Topic = {
  name: "Stream",
  opens: ["stream"],
  opensLast: true,
  kin: /^resid|\.in$/,
  how({ model, spec, part }) {
    const { blocks, sublayers: { length }, is_source } = towerOf(model, part.stack);
    const times = ["once", "twice", "three times"][length - 1] ?? `${length} times`;
    const work = spec.arrangement === "post_norm"
      ? `adds to it ${times}, and puts each sum's norm in its place.`
      : spec.arrangement === "parallel"
      ? "gives it to attention and the MLP at once, and adds both results. Nothing is overwritten."
      : `reads it ${times} and adds to it ${times}. Nothing is overwritten.`;
    if (spec.bare) {
      return [
        "A token's vector starts as its row of x.",
        `The block ${work}`,
        "The result is the output.",
      ];
    }
    return [
      "A token's vector starts as its embedding.",
      `Each of ${blocks} blocks ${work}`,
      is_source
        ? "The last vectors go to the decoder's cross-attention. They predict no token, so the encoder has no logit lens."
        : !predicts(model)
        ? PREDICTS_NOTHING
        : `The last vector is read as ${
          answerWords(model).guess
        }. The logit lens reads the earlier ones in the same way.`,
    ];
  },
};

/** A block alone is handed its stream. */
const isInput = ({ part }: Subject) => part.op === "embed";

const applied = (subject: Subject, input: string) =>
  `${writer(subject).symbol} ( ${input}${subject.cross ? " , encoded" : ""} )`;

function when(subject: Subject): string {
  if (!subject.sublayer) return "as it enters this block";
  return subject.spec.arrangement === "parallel"
    ? "after attention and the MLP, which work side by side on the same input"
    : `after ${writer(subject).words}`;
}

function formula(subject: Subject): string[] {
  const { spec, part } = subject;
  if (isInput(subject)) return [`x_T×${n(spec.width)}`];
  if (!subject.sublayer) {
    const start = hasStep(subject.model, "embedding_norm")
      ? "norm ( sum of the embeddings )"
      : `embedding${part.op === "add" ? " + position" : ""}`;
    return [`x = ${part.block ? "output of the block below" : start}`];
  }
  const by = spec.write_scale ?? 1;
  return {
    pre_norm: [`x + ${by === 1 ? "" : `${by} × `}${applied(subject, "norm ( x )")}`],
    output_norm: [`x + norm ( ${applied(subject, "x")} )`],
    post_norm: [`norm ( x + ${applied(subject, "x")} )`],
    sandwich: [`x + norm ( ${applied(subject, "norm ( x )")} )`],
    parallel: ["x + attention ( norm_1 ( x ) )", "+ MLP ( norm_2 ( x ) )"],
  }[spec.arrangement ?? "pre_norm"];
}

export const ROLES: Record<string, Role> = {
  stream: {
    topic: STREAM,
    title: (subject) => isInput(subject) ? "Input" : "Residual stream",
    sentence(subject) {
      const { width, arrangement } = subject.spec;
      if (isInput(subject)) {
        return `The block is given x, with a row of ${n(width)} numbers for each token. ` +
          "It has no embedding and no positions.";
      }
      return `Each token's running vector of ${n(width)} numbers, ${when(subject)}. ` +
        (arrangement === "post_norm"
          ? "Parts add to it, and each sum is normalised."
          : "Parts read from it and add back to it.");
    },
    formula,
    noun: "stream",
    comes: (subject) =>
      isInput(subject)
        ? "It is a number of the block's input, x, as it was given."
        : subject.part.reads.length === 3 &&
          "The stream and both steps' writes are added, channel by channel. Nothing is overwritten.",
    weight: ["Input", "x"],
  },
  sum: {
    topic: STREAM,
    title: "Residual sum",
    sentence: (subject) =>
      `The stream, with what ${writer(subject).words} wrote added to it. The norm comes next.`,
    formula: (subject) => [`x + ${applied(subject, "x")}`],
    noun: "sum",
    comes: "The step's write is added to the stream. A norm then rescales the sum.",
  },
  scaled_write: {
    title: "Scaled output",
    sentence: (subject) =>
      `What ${writer(subject).words} adds to the stream: its output, times a fixed factor.`,
    formula: ({ spec, part }) => [`output ${timesFactor(spec, Number(part.settings.by))}`],
    cell: (subject) => `${capitalised(writer(subject).noun)}'s write`,
    noun: writeNoun,
    comes: ({ part }) => `The output is multiplied by ${part.settings.by}, as every write is.`,
  },
  normed_write: {
    title: "Normed output",
    sentence: (subject) =>
      `What ${writer(subject).words} adds to the stream: its projection, after a norm of its own.`,
    formula: ["norm ( projection )"],
    cell: (subject) => `${capitalised(writer(subject).noun)}'s write`,
    noun: writeNoun,
  },
};
