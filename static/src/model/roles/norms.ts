/** The three parts of a norm, wherever it stands. */

import { formatCount as n } from "../../basics/numbers.ts";
import { capitalised } from "../../basics/visible.ts";
import type { Names, Role, Subject, Topic } from "./entry.ts";
import { plusBias } from "./notation.ts";
import { hasLabels } from "../task.ts";
import { predicts } from "../parts.ts";

interface Place {
  title: string;
  /** What is normalised, in a sentence and in a word. */
  what: string;
  noun: string;
  /** Ends the sentence. */
  why: string;
  output: Names;
  /** What follows from each token's having its own divisor. */
  effect: string;
}

/** A norm is told by its step. One that the table does not know gets the plainest words. */
export function normPlace({ model, spec, part, step }: Subject): Place {
  const vector = [...part.axes, part.settings.heads].includes("kv_head") ? "key" : "query";
  const together = spec.heads_normed_together;
  const trained = "then gets numbers of the size that it was trained on.";
  const places: Record<string, Partial<Place>> = {
    norm: {
      why: spec.norm === "layer" ? "." : ", however large the stream has grown.",
      effect: `The next part ${trained} The stream itself is not changed.`,
    },
    final_norm: {
      title: "Final norm",
      why: part.on_source
        ? ". This is what the decoder reads of the source."
        : !predicts(model)
        ? ". This is the model's output."
        : `, for the ${hasLabels(model) ? "classifier" : "unembedding"}.`,
      effect: `What reads the last vector ${trained}`,
      ...part.on_source && { output: ["Encoder's output", "encoder"] },
    },
    head_norms: {
      title: `${capitalised(vector)} norm`,
      what: together
        ? `the ${vector === "key" ? "keys" : "queries"} of all heads, as one vector,`
        : `each head's ${vector}`,
      noun: vector,
      why: ", so that no score can blow up.",
      output: [`${capitalised(vector)}, after its norm`, vector],
      effect: together
        ? "All of its heads share it, so one head's vector can be longer than another's."
        : "Each head has its own too. A score then depends on direction and the gain, and not on length.",
    },
    output_norm: {
      title: "Output norm",
      what: "a sub-layer's output",
      noun: "write",
      why: ", before it is added to the stream.",
      output: ["Write, after its norm", "normed write"],
      effect: "However large the sub-layer's output was, the gain alone decides how much is added.",
    },
    embedding_norm: {
      title: "Embedding norm",
      what: "the sum of a token's embeddings",
      noun: "sum",
      why: ". The result starts the stream.",
      effect: `Block 0 ${trained}`,
    },
    head_layer: {
      title: "Head's norm",
      what: "the prediction head's units",
      noun: "unit",
      why: ", for the unembedding.",
      effect: `The unembedding ${trained}`,
    },
    sum_norm: {
      what: "the sum",
      why: ". It stands on the stream itself, after the addition.",
      effect: "The result takes the stream's place, so the stream cannot grow from block to block.",
    },
  };
  return {
    title: "Norm",
    what: "each token's vector",
    noun: "stream",
    why: ".",
    output: ["Norm's output", "input"],
    effect: `The next part ${trained}`,
    ...places[step],
  };
}

/** How many numbers share a divisor. */
const widthOf = ({ model: { sizes }, part: { settings, axes }, spec, step }: Subject) =>
  n(
    sizes[`${settings.axis ?? axes.at(-1)}`] *
      (spec.heads_normed_together && step === "head_norms"
        ? sizes[`${settings.heads ?? axes[1]}`]
        : 1),
  );

export const NORM: Topic = {
  name: "Norm",
  opens: ["norm"],
  kin: /\.(scale|normalized|out)$/,
  how(subject) {
    const [centred, offset] = [subject.spec.norm === "layer", subject.spec.gain_offset];
    return [
      ...centred ? [`Subtract the mean of the token's ${widthOf(subject)} numbers.`] : [],
      "Square the numbers, take their mean, and take its root. That is the divisor.",
      "Divide by it, so that a typical number is about 1 in size.",
      `Multiply each channel by a learned gain${
        offset ? `, which is ${offset} plus the stored weight` : ""
      }${centred ? ", and add a learned bias" : ""}.`,
    ];
  },
};

const SHARED = {
  topic: NORM,
  title: (subject) => normPlace(subject).title,
  sentence(subject) {
    const { what, why } = normPlace(subject);
    return subject.spec.norm === "layer"
      ? `LayerNorm shifts ${what} to a mean of 0 and scales it to a standard size${why}`
      : `RMSNorm scales ${what} to a standard size${why}`;
  },
  formula(subject) {
    const { spec, part, part: { role, settings: { offset } } } = subject;
    const [centred, weight] = [spec.norm === "layer", `g_${widthOf(subject)}`];
    const gain = ` × ${offset ? `( ${offset} + ${weight} )` : weight}${plusBias(part)}`;
    const divided = `${centred ? "( x − mean ( x ) )" : "x"} / s${role === "norm" ? gain : ""}`;
    return [
      `s = √{ ${centred ? "variance ( x )" : "mean ( x^2 )"} + ${spec.eps} }`,
      ...role === "divisor" ? [] : [divided],
    ];
  },
} satisfies Partial<Role>;

export const ROLES: Record<string, Role> = {
  divisor: { ...SHARED, cell: "Norm's divisor", noun: "divisor" },
  normalized: {
    ...SHARED,
    cell: (subject) => `Normalized ${normPlace(subject).noun}`,
    noun: "normalized",
  },
  norm: {
    ...SHARED,
    cell: (subject) => normPlace(subject).output[0],
    noun: (subject) => normPlace(subject).output[1],
    weight: ["Norm's gain", "gain"],
  },
};
