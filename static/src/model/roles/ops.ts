/** How a cell comes about, in words that hold for any part with this op. */

import { formatCount as n } from "../../basics/numbers.ts";
import type { Subject, Text } from "./entry.ts";
import { inputsOf, plusBias, sentences, weighted } from "./notation.ts";

function normed({ part, step }: Subject): string {
  if (part.settings.heads) return "all the heads'";
  if (part.settings.axis === "head_channel") return "this head's";
  return step === "output_norm" ? "this write's" : "this token's";
}

function seen({ cross, part: { mask } }: Subject): string {
  if (!mask) return cross ? "source token" : "token";
  return mask.window ? "token in the window" : "token seen so far";
}

export const OPS: Record<string, Text> = {
  embed: "It is looked up, not computed: it is one number of a learned table.",
  add: ({ part: { reads } }) =>
    `${reads.length === 2 ? "Two" : reads.length} vectors are added, channel by channel. ` +
    "Nothing is overwritten.",
  same: "The same number under a new name: it passes on unchanged.",
  scale: "Every channel is multiplied by the same fixed number.",
  linear: ({ part }) => weighted(`the ${n(inputsOf(part))} inputs`),
  multiply: "Two numbers, from the same place in two vectors, are multiplied.",
  activation: "A weighted sum of the inputs, bent so that only a positive sum gets through.",
  cap: "A soft cap: a small number passes almost unchanged, and none gets past the cap.",
  softmax:
    "Softmax: e to this score, over the sum of e to every score in the row. Taking away that sum's log does the dividing.",
  divisor: (subject) =>
    `The typical size of ${normed(subject)} numbers: the root of their mean square${
      subject.part.settings.centred ? ", less their squared mean" : ""
    }. A tiny eps keeps it above 0.`,
  normalize: (subject) =>
    `One of ${normed(subject)} numbers${
      subject.part.settings.centred ? ", less their mean," : ""
    } is divided by their typical size.`,
  gain: ({ part, part: { settings: { offset } } }) =>
    `Each channel is stretched by ${offset ? `${offset} plus ` : ""}a learned gain${
      plusBias(part) && ", and shifted by a learned bias"
    }.`,
  sinusoid:
    "It is fixed, not learned: the sine of position × speed in an even channel, and the cosine in an odd one.",
  relative_bias:
    "The distance from query to key falls in a bucket, and this head has learned a bias for each bucket.",
  turn: ({ part: { settings: { amplitude = 1 } } }) =>
    sentences(
      "Each pair of channels turns at its own speed, so the angle is position × speed.",
      amplitude !== 1 && "The result is multiplied by a fixed factor.",
    ),
  rotate: ({ model: { sizes: { rotary_channel, head_channel } } }) =>
    sentences(
      "This channel and its partner make a point, which is turned by the token's angle.",
      rotary_channel < head_channel && `Channels from ${rotary_channel} on pass unchanged.`,
    ),
  scores: ({ part: { reads, settings: { cap } } }) =>
    sentences(
      "The query times the key, channel by channel. It is large where their signs agree.",
      reads.length > 2 && "A learned bias for their distance is added.",
      cap && `A soft cap keeps it within ±${cap}.`,
    ),
  mix: (subject) => `Each ${seen(subject)} hands over its value, as much as the head looks at it.`,
  head_write: ({ spec }) => weighted(`the head's ${spec.head_width} mixed values`),
};
