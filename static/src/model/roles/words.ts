/** Plain words for one cell: its name, what it is called in a formula, and how it comes about. */

import { shortName, turnedWidth } from "../parts.ts";
import type { PartDescription, Spec } from "../../api/types.ts";
import { formatCount as n } from "../../basics/numbers.ts";
import type { Described } from "../cells.ts";

const PARTS: Record<string, [title: string, noun: string]> = {
  "embed": ["Embedding", "embedding"],
  "pos_embed": ["Position vector", "position"],
  "rotary.cos": ["Cosine of the turn", "cos"],
  "rotary.sin": ["Sine of the turn", "sin"],
  "resid_pre": ["Stream in", "stream"],
  "resid_mid": ["Stream after attention", "stream"],
  "resid_cross": ["Stream after cross-attention", "stream"],
  "pos_bias": ["Bias for the distance", "distance bias"],
  "ln.in": ["Stream plus write", "sum"],
  "ln1_post.in": ["Output projection", "write"],
  "ln2_post.in": ["Down projection", "write"],
  "ln1_post.out": ["Write, after its norm", "normed write"],
  "ln2_post.out": ["Write, after its norm", "normed write"],
  "ln1_post.normalized": ["Normalized write", "normalized"],
  "ln2_post.normalized": ["Normalized write", "normalized"],
  "ln.scaled": ["Scaled output", "input"],
  "encoder.ln_final.out": ["Encoder's output", "encoder"],
  "attn.q_norm.normalized": ["Normalized query", "normalized"],
  "attn.k_norm.normalized": ["Normalized key", "normalized"],
  "attn.q_norm.out": ["Query, after its norm", "query"],
  "attn.k_norm.out": ["Key, after its norm", "key"],
  "cross_attn.k": ["Source's key", "key"],
  "cross_attn.v": ["Source's value", "value"],
  "cross_attn.pattern": ["Cross-attention", "attention"],
  "cross_attn_out": ["Cross-attention's write", "cross-attention"],
  "logits.uncapped": ["Uncapped logit", "logit"],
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

/** A part or a weight, whichever norm, attention or rotary table it belongs to. */
const kindOf = (name: string) =>
  shortName(name).replace(/^(ln\w+|attn\.._norm)/, "ln").replace(/^cross_|_local/, "");

const WEIGHTS: Record<string, [title: string, noun: string]> = {
  "embed.weight": ["Embedding table", "table"],
  "pos_embed.weight": ["Position table", "table"],
  "pos_bias.weight": ["Table of distance biases", "table"],
  "x": ["Input", "x"],
  "ln.weight": ["Norm's gain", "gain"],
};

/** The engine's descriptions of the numbers that are not cells, where a shorter one will do. */
const NUMBERS: Record<string, string> = {
  "minus the log of the row's sum of exp": "−log Σ exp(row)",
  "minus the mean": "−mean",
  "added to the gain": "offset",
  "radians per position": "speed",
};

function names(name: string): [title: string, noun: string] {
  const learned: [string, string] = name.endsWith(".bias")
    ? ["Bias", "bias"]
    : ["Weight", "weight"];
  return PARTS[name] ?? PARTS[shortName(name)] ?? PARTS[kindOf(name)] ?? WEIGHTS[kindOf(name)] ??
    learned;
}

/** With a norm after it, a projection is no longer what is added to the stream. */
const SANDWICHED: Record<string, string> = {
  attn_out: "Attention's write",
  mlp_out: "MLP's write",
};

export const titleOf = ({ arrangement }: Spec, name: string) =>
  arrangement === "sandwich" && SANDWICHED[shortName(name)] || names(name)[0];

export const nounOf = ({ name, index }: { name: string; index: number[] | null }) =>
  index ? names(name)[1] : NUMBERS[name] ?? name;

const AXES: Record<string, string> = {
  head_channel: "channel",
  rotary_channel: "channel",
  kv_head: "head",
  vocabulary: "token id",
};
export const axisName = (axis: string) => AXES[axis] ?? axis;

const weighted = (inputs: string) =>
  `Each of ${inputs} is multiplied by its own learned weight, and the products are added up.`;

const mixed = ({ heads }: Spec) =>
  `What all ${heads} heads found, weighted and added up for one channel.`;
const down = ({ units }: Spec) => weighted(`the ${n(units)} MLP units`);
const matched = ({ width }: Spec) =>
  `How well the final vector matches this token's row of ${n(width)} learned numbers.`;
const fromSource = ({ width }: Spec) =>
  `It is made from the encoder's output for this source token. ${
    weighted(`those ${n(width)} numbers`)
  }`;

type Wording = (spec: Spec, part: PartDescription) => string;

/** By op and part. */
const BY_PART: Record<string, Wording> = {
  "embed embed": ({ embedding_scale }) =>
    "It is looked up, not computed: the token's id picks a row of a learned table." +
    (embedding_scale === 1 ? "" : " The row is then multiplied by a fixed scale."),
  "embed pos_embed": () =>
    "It is looked up, not computed: the position picks a row of a learned table.",
  "embed resid_pre": () => "It is a number of the block's input, x, as it was given.",
  "add ln.in": () => "The step's write is added to the stream. A norm then rescales the sum.",
  "linear attn_out": mixed,
  "linear ln1_post.in": mixed,
  "linear mlp_out": down,
  "linear ln2_post.in": down,
  "linear logits": matched,
  "linear logits.uncapped": matched,
  "linear cross_attn.k": fromSource,
  "linear cross_attn.v": fromSource,
  "softmax probs": () =>
    "Softmax: e to this logit, over the sum of e to every logit. Taking away that sum's log does the dividing.",
};

/** What a norm works on. */
function normed({ name, axes }: PartDescription): string {
  if (axes.some((axis) => axis.endsWith("head"))) return "this head's";
  return name.includes("_post.") ? "this write's" : "this token's";
}

const BY_OP: Record<string, Wording> = {
  add: (_, { reads }) =>
    `${
      reads.length > 2 ? "The stream and both steps' writes" : "Two vectors"
    } are added, channel by channel. Nothing is overwritten.`,
  same: () => "The same number under a new name: it passes on unchanged.",
  divisor: ({ norm }, part) =>
    `The typical size of ${normed(part)} numbers: the root of their mean square${
      norm === "layer" ? ", less their squared mean" : ""
    }. A tiny eps keeps it above 0.`,
  normalize: ({ norm }, part) =>
    `One of ${normed(part)} numbers${
      norm === "layer" ? ", less their mean," : ""
    } is divided by their typical size.`,
  gain: ({ norm, gain_offset }) =>
    `Each channel is stretched by ${gain_offset ? `${gain_offset} plus ` : ""}a learned gain${
      norm === "layer" ? ", and shifted by a learned bias" : ""
    }.`,
  sinusoid: () =>
    "It is fixed, not learned: the sine of position × speed in an even channel, and the cosine in an odd one.",
  relative_bias: () =>
    "The distance from query to key falls in a bucket, and this head has learned a bias for each bucket.",
  scale: () => "Every channel is multiplied by the same fixed number.",
  cap: () => "A soft cap: a small logit passes almost unchanged, and none gets past the cap.",
  linear: ({ width }) => weighted(`the ${n(width)} inputs`),
  turn: () => "Each pair of channels turns at its own speed, so the angle is position × speed.",
  rotate: (spec) =>
    "This channel and its partner make a point, which is turned by the token's angle." +
    (turnedWidth(spec) < spec.head_width
      ? ` Channels from ${spec.rotary_width} on pass unchanged.`
      : ""),
  scores: ({ score_cap }, { reads }) =>
    "The query times the key, channel by channel. It is large where their signs agree." +
    (reads.length > 2 ? " A learned bias for their distance is added." : "") +
    (score_cap ? ` A soft cap keeps it within ±${score_cap}.` : ""),
  softmax: () =>
    "Softmax: e to this score, over the sum of e to every score in the row. Taking away that sum's log does the dividing.",
  mix: (_, { name, mask }) =>
    `Each ${
      name.includes("cross_")
        ? "source token"
        : mask?.window
        ? "token in the window"
        : mask
        ? "token seen so far"
        : "token"
    } hands over its value, as much as the head looks at it.`,
  head_write: ({ head_width }) => weighted(`the head's ${head_width} mixed values`),
  activation: () => "A weighted sum of the inputs, bent so that only a positive sum gets through.",
  multiply: () => "The gate decides how much of the up projection gets through.",
};

/** `trained` is whether the weights were, as the server says of each. */
export function howItComes(spec: Spec, { part, isWeight }: Described, trained: boolean): string {
  if (isWeight) {
    return `It was ${
      trained ? "learned in training" : "given, not learned"
    }, and is the same for every prompt. The walk ends here.`;
  }
  const { op, name } = part;
  const words = BY_PART[`${op} ${shortName(name)}`] ?? BY_PART[`${op} ${kindOf(name)}`] ??
    BY_OP[op];
  return words(spec, part);
}
