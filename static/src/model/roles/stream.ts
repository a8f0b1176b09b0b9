/** The stream and its norms, in each arrangement of a block. */

import { isCross } from "../parts.ts";
import type { PartDescription, Spec } from "../../api/types.ts";
import { formatCount as n } from "../../basics/numbers.ts";
import { type Describe, type Description, hasBias, timesFactor } from "./notation.ts";

export type NormPlace = "head" | "final" | "write" | "sum" | "read";

/** What a norm is applied to. `read` is a sub-layer's own copy of the stream. */
export function normPlace({ arrangement }: Spec, { name, block }: PartDescription): NormPlace {
  if (name.includes("_norm.")) return "head";
  if (block === null) return "final";
  if (name.includes("_post.")) return "write";
  return arrangement === "post_norm" ? "sum" : "read";
}

export const normWidth = (spec: Spec, part: PartDescription) =>
  normPlace(spec, part) === "head" ? spec.head_width : spec.width;

export const norm: Describe = (spec, part) => {
  const centred = spec.norm === "layer";
  const vector = part.name.includes("q_norm") ? "query" : "key";
  const [title, subject, why] = {
    read: ["Norm", "each token's vector", centred ? "." : ", however large the stream has grown."],
    final: [
      "Final norm",
      "each token's vector",
      part.on_source ? ". This is what the decoder reads of the source." : ", for the unembedding.",
    ],
    head: [
      vector === "key" ? "Key norm" : "Query norm",
      `each head's ${vector}`,
      ", so that no score can blow up.",
    ],
    write: ["Output norm", "a sub-layer's output", ", before it is added to the stream."],
    sum: ["Norm", "the sum", ". It stands on the stream itself, after the addition."],
  }[normPlace(spec, part)];
  const weight = `g_${n(normWidth(spec, part))}`;
  const gain = spec.gain_offset ? `( ${spec.gain_offset} + ${weight} )` : weight;
  const learned = part.op === "gain" ? ` × ${gain}${hasBias(part) ? " + b" : ""}` : "";
  return [
    title,
    centred
      ? `LayerNorm shifts ${subject} to a mean of 0 and scales it to a standard size${why}`
      : `RMSNorm scales ${subject} to a standard size${why}`,
    `s = √{ ${centred ? "variance ( x )" : "mean ( x^2 )"} + ${spec.eps} }`,
    ...part.op === "divisor" ? [] : [`${centred ? "( x − mean ( x ) )" : "x"} / s${learned}`],
  ];
};

function stream(spec: Spec, when: string, ...formula: string[]): Description {
  return [
    "Residual stream",
    `Each token's running vector of ${n(spec.width)} numbers, ${when}. ${
      spec.arrangement === "post_norm"
        ? "Parts add to it, and each sum is normalised."
        : "Parts read from it and add back to it."
    }`,
    ...formula,
  ];
}

function sublayerOf(part: PartDescription): { symbol: string; words: string } {
  if (isCross(part)) return { symbol: "cross", words: "cross-attention" };
  return /(ln2\.in|resid_post|mlp_out)$/.test(part.name)
    ? { symbol: "MLP", words: "the MLP" }
    : { symbol: "attention", words: "attention" };
}

const after: Describe = (spec, part) => {
  const { symbol, words } = sublayerOf(part);
  const of = (input: string) => `${symbol} ( ${input}${isCross(part) ? " , encoded" : ""} )`;
  if (spec.arrangement === "parallel") {
    return stream(
      spec,
      "after attention and the MLP, which work side by side on the same input",
      "x + attention ( norm_1 ( x ) )",
      "+ MLP ( norm_2 ( x ) )",
    );
  }
  const formula = {
    pre_norm: `x + ${of("norm ( x )")}`,
    post_norm: `norm ( x + ${of("x")} )`,
    sandwich: `x + norm ( ${of("norm ( x )")} )`,
  }[spec.arrangement ?? "pre_norm"];
  return stream(spec, `after ${words}`, formula);
};

/** A post-norm block's addition. */
export const sum: Describe = (_, part) => {
  const { symbol, words } = sublayerOf(part);
  return [
    "Residual sum",
    `The stream, with what ${words} wrote added to it. The norm comes next.`,
    `x + ${symbol} ( x${isCross(part) ? " , encoded" : ""} )`,
  ];
};

/** What a sub-layer adds in a sandwich block. */
export const normedWrite: Describe = (_, part) => [
  "Normed output",
  `What ${sublayerOf(part).words} adds to the stream: its projection, after a norm of its own.`,
  "norm ( projection )",
];

export const STREAM: Record<string, Describe> = {
  "resid_pre": (spec, part) => {
    if (part.op === "embed") {
      return [
        "Input",
        `The block is given x, with a row of ${n(spec.width)} numbers for each token. ` +
        "It has no embedding and no positions.",
        `x_T×${n(spec.width)}`,
      ];
    }
    const start = `embedding${part.op === "add" ? " + position" : ""}`;
    return stream(
      spec,
      "as it enters this block",
      `x = ${part.block ? "output of the block below" : start}`,
    );
  },
  "resid_mid": after,
  "resid_cross": after,
  "resid_post": after,
  "ln_final.scaled": (spec) => [
    "Output scale",
    "The last vector is scaled down by a fixed factor, just before the unembedding.",
    `x ${timesFactor(spec, spec.output_scale!)}`,
  ],
};
