/** How each topic works, step by step. It needs no weights, so a blueprint has it too. */

import type { Spec } from "../../api/types.ts";
import { formatCount as n } from "../../text/numbers.ts";

export type Lesson = (spec: Spec) => string[];

export const tokens: Lesson = ({ vocabulary, width }) => [
  `The tokenizer cuts the text into pieces from a list of ${n(vocabulary)}.`,
  "A piece's id is its place in that list.",
  `The id picks a row of ${n(width)} learned numbers, called channels. The blocks see only those.`,
];

export const positions: Lesson = ({ rotary, head_width, context }) => [
  "Attention adds up what it finds, and a sum has no order. The model has to be told it.",
  ...rotary
    ? [
      `Each query and key is split into ${
        head_width / 2
      } pairs of channels, and each pair turns at its own speed as the position grows.`,
      "Turning a query and a key by the same angle leaves their match as it was, so only the distance between them counts.",
    ]
    : [
      `Each of the ${n(context)} positions has a learned vector. There is none for a longer text.`,
      "It is added to the token's vector once, before block 0.",
    ],
];

export const norm: Lesson = (spec) => [
  ...spec.norm === "layer" ? [`Subtract the mean of the token's ${n(spec.width)} numbers.`] : [],
  "Square the numbers, take their mean, and take its root. That is the divisor.",
  "Divide by it, so that a typical number is about 1 in size.",
  `Multiply each channel by a learned gain${
    spec.norm === "layer" ? ", and add a learned bias" : ""
  }.`,
];

export const attention: Lesson = ({ heads, kv_heads, head_width }) => [
  `Each of ${heads} heads gives every token a query, a key and a value, of ${head_width} numbers each.` +
  (kv_heads < heads ? ` Groups of ${heads / kv_heads} heads share their keys and values.` : ""),
  "A token's query is matched with the key of each token up to itself.",
  "Softmax turns the matches into weights that sum to 1, and the values are mixed by those weights.",
  "The heads' mixes are joined and added to the stream. Nowhere else do tokens meet.",
];

export const mlp: Lesson = ({ width, units, gated }) => [
  `Each of ${n(units)} units takes a weighted sum of the token's ${n(width)} numbers.`,
  "The activation curve lets a positive sum through and holds a negative one near 0. Without that bend, the two projections would be no better than one.",
  ...gated
    ? ["That is the gate. It multiplies a second weighted sum, which can have either sign."]
    : [],
  "Each unit then adds its own direction to the stream, as strongly as it fired.",
];

export const stream: Lesson = ({ blocks }) => [
  "A token's vector starts as its embedding.",
  `Each of ${blocks} blocks reads it twice and adds to it twice. Nothing is overwritten.`,
  "The last vector is read as the next token. The logit lens reads the earlier ones in the same way.",
];

export const logits: Lesson = ({ vocabulary }) => [
  `The token's last vector is matched with each of ${n(vocabulary)} rows. Each match is a logit.`,
  "Softmax raises e to each logit and divides by the total, which gives probabilities.",
  "One token is drawn by those odds and added to the text. Then the model runs again.",
];
