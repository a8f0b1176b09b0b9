/** Each part in plain words, and its formula with a model's sizes. */

import { shortName } from "../../api/parts.ts";
import type { PartDescription, Spec } from "../../api/types.ts";
import { formatCount as n } from "../../text/numbers.ts";

export interface About {
  title: string;
  sentence: string;
  /** In the notation of `Formula`. */
  formula: string[];
}

type Describe = (
  spec: Spec,
  part: PartDescription,
) => [title: string, sentence: string, ...formula: string[]];

const ACTIVATIONS = { gelu: "GELU", gelu_tanh: "GELU_tanh", relu: "ReLU", silu: "SiLU" };

const hasBias = (part: PartDescription) => part.weights.some(({ name }) => name.endsWith(".bias"));

function product(part: PartDescription, input: string, rows: number, columns: number): string {
  return `${input} W_${n(rows)}×${n(columns)}${hasBias(part) ? " + b" : ""}`;
}

function scores(spec: Spec, { block }: PartDescription): string {
  const byWidth = spec.scale_scores ? ` / √{ ${spec.head_width} }` : "";
  const byDepth = spec.scale_by_depth ? ` / ${block! + 1}` : "";
  return `Q K^T${byWidth}${byDepth} + mask`;
}

function projection(
  title: string,
  symbol: string,
  sentence: string,
  heads: "heads" | "kv_heads",
): Describe {
  return (spec, part) => [
    title,
    `${sentence} There are ${spec[heads]} of ${spec.head_width} numbers for each token.`,
    `${symbol} = ${product(part, "x", spec.width, spec[heads] * spec.head_width)}`,
  ];
}

const norm: Describe = (spec, part) => {
  const centred = spec.norm === "layer";
  const gain = part.op === "gain" ? ` × g_${n(spec.width)}${hasBias(part) ? " + b" : ""}` : "";
  const divisor = `√{ ${centred ? "variance ( x )" : "mean ( x^2 )"} + ${spec.eps} }`;
  return [
    part.block === null ? "Final norm" : "Norm",
    centred
      ? "LayerNorm shifts each token's vector to a mean of 0 and scales it to a standard size."
      : "RMSNorm scales each token's vector to a standard size, however large the stream has grown.",
    `s = ${divisor}`,
    ...(part.op === "divisor" ? [] : [`${centred ? "( x − mean ( x ) )" : "x"} / s${gain}`]),
  ];
};

const rotary: Describe = (spec) => [
  "Rotary positions",
  "Turns pairs of channels in the queries and keys by an angle that grows with position, so that a score depends on how far apart two tokens are.",
  `speed_i = ${n(spec.rotary!.base)}^−2i/${spec.head_width}`,
  `angle_i = position × speed_i${spec.rotary!.scaling === "none" ? "" : " × scaling_i"}`,
  "( a cos − b sin , a sin + b cos )",
];

function stream(when: string, formula: string): Describe {
  return (spec) => [
    "Residual stream",
    `Each token's running vector of ${
      n(spec.width)
    } numbers, ${when}. Parts read from it and add back to it.`,
    formula,
  ];
}

export const activation = (spec: Spec) => ACTIVATIONS[spec.activation];

const PARTS: Record<string, Describe> = {
  "embed": (spec) => [
    "Embedding",
    "Each token's id picks one row of a learned table. That row is the token's first vector.",
    `E_${n(spec.vocabulary)}×${n(spec.width)} [ id ]`,
  ],
  "pos_embed": (spec) => [
    "Position table",
    "Each position picks one row of a learned table, which is added to the token's vector to tell the model the order.",
    `P_${n(spec.context)}×${n(spec.width)} [ position ]`,
  ],
  "resid_pre": (spec, part) =>
    stream(
      "as it enters this block",
      part.block
        ? "x = output of the block below"
        : `x = embedding${spec.positions === "learned" ? " + position" : ""}`,
    )(spec, part),
  "resid_mid": stream("after attention", "x + attention ( norm ( x ) )"),
  "resid_post": stream("after the MLP", "x + MLP ( norm ( x ) )"),
  "attn.q": projection("Queries", "Q", "A query says what a token is looking for.", "heads"),
  "attn.k": projection("Keys", "K", "A key says what a token can be found by.", "kv_heads"),
  "attn.v": projection(
    "Values",
    "V",
    "A value is what a token hands over when it is found.",
    "kv_heads",
  ),
  "attn.scores": (spec, part) => [
    "Attention scores",
    "How well each query matches each key. The mask rules out the tokens that come later.",
    scores(spec, part),
  ],
  "attn.pattern": (spec, part) => [
    "Attention",
    "Each token looks back at the tokens before it and copies in what it finds useful.",
    `softmax ( ${scores(spec, part)} ) V`,
  ],
  "attn.z": (spec) => [
    "Mixed values",
    "Each head averages the values of the tokens that it looked at, by its attention weights.",
    `z = pattern V_T×${spec.head_width}`,
  ],
  "attn.result": (spec) => [
    "Each head's write",
    "What one head adds to the stream: its mix of values, through its own rows of the output projection.",
    `z_head W_${spec.head_width}×${n(spec.width)}`,
  ],
  "attn_out": (spec, part) => [
    "Output projection",
    `Joins what the ${spec.heads} heads found into one vector, which is added to the stream.`,
    product(part, "z", spec.heads * spec.head_width, spec.width),
  ],
  "mlp.pre": (spec, part) => [
    spec.gated ? "Gate projection" : "Up projection",
    `Measures each token's vector against ${
      n(spec.units)
    } learned directions, one for each MLP unit.`,
    `${spec.gated ? "gate" : "up"} = ${product(part, "x", spec.width, spec.units)}`,
  ],
  "mlp.pre_linear": (spec, part) => [
    "Up projection",
    "A second measurement for each MLP unit: the amount that its gate may let through.",
    `up = ${product(part, "x", spec.width, spec.units)}`,
  ],
  "mlp.gate": (spec) => [
    "MLP gates",
    "A gate opens where its input is positive, and stays nearly shut where it is negative.",
    `${activation(spec)} ( gate_${n(spec.units)} )`,
  ],
  "mlp.post": (spec) => [
    "MLP units",
    spec.gated
      ? "Each unit is its gate times its up projection. The MLP works on each token alone."
      : "A unit fires where its input is positive, and stays near 0 elsewhere. The MLP works on each token alone.",
    `${activation(spec)} ( ${
      spec.gated ? `gate_${n(spec.units)} ) × up_${n(spec.units)}` : `up_${n(spec.units)} )`
    }`,
  ],
  "mlp_out": (spec, part) => [
    "Down projection",
    "Each unit writes its own direction, as strongly as it fired. The sum is added to the stream.",
    product(part, "units", spec.units, spec.width),
  ],
  "logits": (spec, part) => [
    "Unembedding",
    `Gives each of the ${n(spec.vocabulary)} tokens a score, its logit, for coming next.` +
    (spec.tied ? " It uses the embedding's table again." : ""),
    `logits = ${product(part, "x", spec.width, spec.vocabulary)}`,
  ],
  "probs": (spec) => [
    "Probabilities",
    "Softmax turns the logits into probabilities that sum to 1 over the whole vocabulary.",
    `softmax ( logits_${n(spec.vocabulary)} )`,
  ],
};

const OPS: Record<string, Describe> = {
  divisor: norm,
  normalize: norm,
  gain: norm,
  turn: rotary,
  rotate: rotary,
};

export function about(spec: Spec, part: PartDescription): About {
  const [title, sentence, ...formula] = (PARTS[shortName(part.name)] ?? OPS[part.op])(spec, part);
  return { title, sentence, formula };
}
