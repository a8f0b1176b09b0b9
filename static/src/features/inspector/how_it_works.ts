/** How each topic works, step by step. It needs no weights, so a blueprint has it too. */

import { turnedWidth } from "../../model/parts.ts";
import type { PartDescription, Spec } from "../../api/types.ts";
import { counted, formatCount as n } from "../../basics/numbers.ts";
import { added } from "../../model/roles/notation.ts";
import { normWidth } from "../../model/roles/stream.ts";

export type How = (spec: Spec, part: PartDescription) => string[];

export const tokens: How = ({ vocabulary, width }) => [
  `The tokenizer cuts the text into pieces from a list of ${n(vocabulary)}.`,
  "A piece's id is its place in that list.",
  `The id picks a row of ${n(width)} learned numbers, called channels. The blocks see only those.`,
];

const TOLD: Record<Spec["positions"], (spec: Spec) => string[]> = {
  learned: ({ context }) => [
    `Each of the ${n(context)} positions has a learned vector. There is none for a longer text.`,
    "It is added to the token's vector once, before block 0.",
  ],
  sinusoidal: ({ width }) => [
    `Each position gets a fixed vector: the sine and cosine of ${
      n(width / 2)
    } angles, which grow at different speeds.`,
    "It is added to the token's vector once, before block 0.",
  ],
  rotary: (spec) => [
    `${turnedWidth(spec) < spec.head_width ? "Part of each" : "Each"} query and key is split into ${
      counted(turnedWidth(spec) / 2, "pair")
    } of channels, and each pair turns at its own speed as the position grows.`,
    "Turning a query and a key by the same angle leaves their match as it was, so only the distance between them counts.",
  ],
  relative: ({ buckets }) => [
    `The distance from a query to a key falls in one of ${buckets!.count} buckets. Those of ${
      buckets!.reach
    } or more all share the last on their side.`,
    "Each head adds its own learned number for that bucket to the score. Nothing is added to the stream, and cross-attention gets no bias.",
  ],
  none: () => [],
};

export const positions: How = (spec) => [
  "Attention adds up what it finds, and a sum has no order. The model has to be told it.",
  ...TOLD[spec.positions](spec),
];

export const norm: How = (spec, part) => [
  ...spec.norm === "layer"
    ? [`Subtract the mean of the token's ${n(normWidth(spec, part))} numbers.`]
    : [],
  "Square the numbers, take their mean, and take its root. That is the divisor.",
  "Divide by it, so that a typical number is about 1 in size.",
  `Multiply each channel by a learned gain${
    spec.gain_offset ? `, which is ${spec.gain_offset} plus the stored weight` : ""
  }${spec.norm === "layer" ? ", and add a learned bias" : ""}.`,
];

export const attention: How = (spec, part) => {
  const { heads, kv_heads, head_width } = spec;
  const window = spec.windows?.[part.block!];
  const matched = part.on_source || spec.causal === false
    ? "every token, before and after it"
    : window
    ? `the last ${counted(window, "token")}, up to itself`
    : "each token up to itself";
  return [
    `Each of ${heads} heads gives every token a query, a key and a value, of ${head_width} numbers each.` +
    (kv_heads < heads ? ` Groups of ${heads / kv_heads} heads share their keys and values.` : ""),
    `A token's query is matched with the key${window ? "s" : ""} of ${matched}.`,
    "Softmax turns the matches into weights that sum to 1, and the values are mixed by those weights.",
    `The heads' mixes are joined and ${added(spec)}.${
      part.stack === "decoder" ? "" : " Nowhere else do tokens meet."
    }`,
  ];
};

export const crossAttention: How = ({ heads }) => [
  `The encoder reads the source once. From its output, each of this block's ${heads} heads makes a key and a value for every source token.`,
  "Each token of the target makes a query, and matches it with all of those keys. Nothing is masked.",
  "The source's values are mixed by the weights, and added to the target's stream. This is the only way in which the source reaches the decoder.",
];

export const mlp: How = ({ width, units, gated, arrangement }) => [
  `Each of ${n(units)} units takes a weighted sum of the token's ${n(width)} numbers.`,
  "The activation curve lets a positive sum through and holds a negative one near 0. Without that bend, the two projections would be no better than one.",
  ...gated
    ? ["That is the gate. It multiplies a second weighted sum, which can have either sign."]
    : [],
  `Each unit then adds its own direction to ${
    arrangement === "sandwich" ? "the output" : "the stream"
  }, as strongly as it fired.`,
];

export const stream: How = (spec, { stack }) => {
  const times = stack === "decoder" ? "three times" : "twice";
  const blocks = stack === "encoder" ? spec.encoder_blocks : spec.blocks;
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
    stack === "encoder"
      ? "The last vectors go to the decoder's cross-attention. They predict no token, so the encoder has no logit lens."
      : "The last vector is read as the next token. The logit lens reads the earlier ones in the same way.",
  ];
};

export const logits: How = ({ vocabulary, encoder_blocks }) => [
  `The token's last vector is matched with each of ${n(vocabulary)} rows. Each match is a logit.`,
  "Softmax raises e to each logit and divides by the total, which gives probabilities.",
  `One token is drawn by those odds and added to the text. Then the ${
    encoder_blocks ? "decoder" : "model"
  } runs again.`,
];
