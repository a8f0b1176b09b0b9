/** Self-attention and cross-attention, which differ in whose keys and values they read. */

import { isCross } from "../parts.ts";
import type { PartDescription, Spec } from "../../api/types.ts";
import { counted, formatCount as n } from "../../basics/numbers.ts";
import { added, capped, type Describe, product } from "./notation.ts";

/** The score, and before it the line that a cap reads. */
function scores(spec: Spec, part: PartDescription): [score: string, ...before: string[]] {
  const match = [
    "Q K^T",
    spec.scale_scores && `/ √{ ${spec.score_width ?? spec.head_width} }`,
    spec.scale_by_depth && `/ ${part.block! + 1}`,
    spec.buckets && !isCross(part) && "+ bias",
  ].filter(Boolean).join(" ");
  const mask = part.mask ? " + mask" : "";
  return spec.score_cap ? [capped(spec.score_cap, "s") + mask, `s = ${match}`] : [match + mask];
}

function ruledOut(part: PartDescription): string {
  if (!part.mask) return `There is no mask: every ${isCross(part) ? "source " : ""}token counts.`;
  return part.mask.window
    ? `The mask leaves the last ${counted(part.mask.window, "token")}, counting the query's own.`
    : "The mask rules out the tokens that come later.";
}

function looks(part: PartDescription): string {
  if (isCross(part)) return "Each token of the target looks at the whole source";
  if (!part.mask) return "With no mask, each token looks at every token, before and after it,";
  return part.mask.window
    ? `Each token looks at a window of ${counted(part.mask.window, "token")}, ending with itself,`
    : "Each token looks back at the tokens before it";
}

function projection(title: string, heads: "heads" | "kv_heads", own: string, cross: string) {
  const describe: Describe = (spec, part) => {
    const ofSource = isCross(part) && heads === "kv_heads";
    return [
      isCross(part) ? `${ofSource ? "Source" : "Target"} ${title.toLowerCase()}` : title,
      `${isCross(part) ? cross : own} Each token has ${
        spec[heads]
      }, of ${spec.head_width} numbers each.`,
      `${title[0]} = ${
        product(part, ofSource ? "encoded" : "x", spec.width, spec[heads] * spec.head_width)
      }`,
    ];
  };
  return describe;
}

export const ATTENTION: Record<string, Describe> = {
  "attn.q": projection(
    "Queries",
    "heads",
    "A query says what a token is looking for.",
    "A query says what a token of the target is looking for in the source.",
  ),
  "attn.k": projection(
    "Keys",
    "kv_heads",
    "A key says what a token can be found by.",
    "A key says what a source token can be found by. It is made once, from the encoder's output.",
  ),
  "attn.v": projection(
    "Values",
    "kv_heads",
    "A value is what a token hands over when it is found.",
    "A value is what a source token hands over. It is made once, from the encoder's output.",
  ),
  "attn.scores": (spec, part) => [
    isCross(part) ? "Cross scores" : "Attention scores",
    [
      "How well each query matches each key.",
      !spec.scale_scores && "This model does not scale them down.",
      spec.score_cap && `A soft cap keeps them within ±${spec.score_cap}.`,
      ruledOut(part),
    ].filter(Boolean).join(" "),
    ...scores(spec, part).toReversed(),
  ],
  "attn.pattern": (spec, part) => {
    const [score, ...before] = scores(spec, part);
    return [
      isCross(part) ? "Cross-attention" : "Attention",
      `${looks(part)} and copies in what it finds useful.`,
      ...before,
      `softmax ( ${score} ) V`,
    ];
  },
  "attn.z": (spec, part) => [
    "Mixed values",
    `Each head averages the values of the ${
      isCross(part) ? "source " : ""
    }tokens that it looked at, by its attention weights.`,
    `z = pattern V_${isCross(part) ? "S" : "T"}×${spec.head_width}`,
  ],
  "attn.result": (spec) => [
    "Each head's write",
    `${
      spec.arrangement === "sandwich"
        ? "One head's share of attention's output, before its norm"
        : "What one head adds to the stream"
    }: its mix of values, through its own rows of the output projection.`,
    `z_head W_${spec.head_width}×${n(spec.width)}`,
  ],
  "attn_out": (spec, part) => [
    "Output projection",
    `Joins what the ${spec.heads} heads found${
      isCross(part) ? " in the source" : ""
    } into one vector, which is ${added(spec)}.`,
    product(part, "z", spec.heads * spec.head_width, spec.width),
  ],
};
