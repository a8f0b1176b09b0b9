/** Plain words for one cell: its name, what it is called in a formula, and how it comes about. */

import { shortName } from "../api/parts.ts";
import type { Spec } from "../api/types.ts";
import { formatCount as n } from "../text/numbers.ts";
import type { Described } from "./cells.ts";

const PARTS: Record<string, [title: string, noun: string]> = {
  "embed": ["Embedding", "embedding"],
  "pos_embed": ["Position vector", "position"],
  "rotary.cos": ["Cosine of the turn", "cos"],
  "rotary.sin": ["Sine of the turn", "sin"],
  "resid_pre": ["Stream in", "stream"],
  "resid_mid": ["Stream after attention", "stream"],
  "resid_post": ["Stream out", "stream"],
  "ln.scale": ["Norm's divisor", "divisor"],
  "ln.normalized": ["Normalized stream", "normalized"],
  "ln.out": ["Norm's output", "input"],
  "attn.q": ["Query", "query"],
  "attn.k": ["Key", "key"],
  "attn.v": ["Value", "value"],
  "attn.rot_q": ["Turned query", "query"],
  "attn.rot_k": ["Turned key", "key"],
  "attn.scores": ["Score", "score"],
  "attn.pattern": ["Attention", "attention"],
  "attn.z": ["Mixed value", "mix"],
  "attn.result": ["Head's write", "write"],
  "attn_out": ["Output projection", "attention"],
  "mlp.pre": ["MLP input", "input"],
  "mlp.pre_linear": ["Up projection", "up"],
  "mlp.gate": ["MLP gate", "gate"],
  "mlp.post": ["MLP", "unit"],
  "mlp_out": ["Down projection", "MLP"],
  "logits": ["Logit", "logit"],
  "probs": ["Probability", "probability"],
};

/** A part or a weight, whichever block or norm it belongs to. */
const kindOf = (name: string) => shortName(name).replace(/^ln\w+/, "ln");

const WEIGHTS: Record<string, [title: string, noun: string]> = {
  "embed.weight": ["Embedding table", "table"],
  "pos_embed.weight": ["Position table", "table"],
  "ln.weight": ["Norm's gain", "gain"],
};

/** The engine's descriptions of the numbers that are not cells, where a shorter one will do. */
const NUMBERS: Record<string, string> = {
  "minus the log of the row's sum of exp": "−log Σ exp(row)",
  "minus the mean": "−mean",
  "radians per position": "speed",
};

function names(name: string): [title: string, noun: string] {
  const learned: [string, string] = name.endsWith(".bias")
    ? ["Bias", "bias"]
    : ["Weight", "weight"];
  return PARTS[kindOf(name)] ?? WEIGHTS[kindOf(name)] ?? learned;
}

export const titleOf = (name: string) => names(name)[0];

export const nounOf = ({ name, index }: { name: string; index: number[] | null }) =>
  index ? names(name)[1] : NUMBERS[name] ?? name;

export const axisName = (axis: string) =>
  ({ head_channel: "channel", kv_head: "head", vocabulary: "token id" })[axis] ?? axis;

const weighted = (inputs: string) =>
  `Each of ${inputs} is multiplied by its own learned weight, and the products are added up.`;

const BY_PART: Record<string, (spec: Spec) => string> = {
  "embed": () => "It is looked up, not computed: the token's id picks a row of a learned table.",
  "pos_embed": () => "It is looked up, not computed: the position picks a row of a learned table.",
  "attn_out": ({ heads }) =>
    `What all ${heads} heads found, weighted and added up for one channel.`,
  "mlp_out": ({ units }) => weighted(`the ${n(units)} MLP units`),
  "logits": ({ width }) =>
    `How well the final vector matches this token's row of ${n(width)} learned numbers.`,
  "probs": () =>
    "Softmax: e to this logit, over the sum of e to every logit. Taking away that sum's log does the dividing.",
};

const BY_OP: Record<string, (spec: Spec) => string> = {
  add: () => "Two vectors are added, channel by channel. Nothing is overwritten.",
  same: () => "The same number under a new name: it passes on unchanged.",
  divisor: ({ norm }) =>
    `The typical size of this token's numbers: the root of their mean square${
      norm === "layer" ? ", less their squared mean" : ""
    }. A tiny eps keeps it above 0.`,
  normalize: ({ norm }) =>
    `The stream's number${
      norm === "layer" ? ", less the token's mean," : ""
    } is divided by the token's typical size.`,
  gain: ({ norm }) =>
    `Each channel is stretched by a learned gain${
      norm === "layer" ? ", and shifted by a learned bias" : ""
    }.`,
  linear: ({ width }) => weighted(`the ${n(width)} inputs`),
  turn: () => "Each pair of channels turns at its own speed, so the angle is position × speed.",
  rotate: () => "This channel and its partner make a point, which is turned by the token's angle.",
  scores: () => "The query times the key, channel by channel. It is large where their signs agree.",
  softmax: () =>
    "Softmax: e to this score, over the sum of e to every score in the row. Taking away that sum's log does the dividing.",
  mix: () => "Each token seen so far hands over its value, as much as the head looks at it.",
  head_write: ({ head_width }) => weighted(`the head's ${head_width} mixed values`),
  activation: () => "A weighted sum of the inputs, bent so that only a positive sum gets through.",
  multiply: () => "The gate decides how much of the up projection gets through.",
};

export function howItComes(spec: Spec, { part, isWeight }: Described): string {
  return isWeight
    ? "It was learned in training, and is the same for every prompt. The walk ends here."
    : (BY_PART[shortName(part.name)] ?? BY_OP[part.op])(spec);
}
