/** Self-attention and cross-attention, which differ in whose keys and values they read. */

import { counted, formatCount as n } from "../../basics/numbers.ts";
import { towerOf, withRole } from "../parts.ts";
import type { Role, Subject, Topic } from "./entry.ts";
import {
  added,
  beforeAdding,
  capped,
  product,
  scoreDivisor,
  sentences,
  weighted,
  writeNoun,
} from "./notation.ts";

function matched({ model, part: { stack, block, sublayer } }: Subject): string {
  const { mask } = withRole({ model, stack, block: block! }, "pattern", sublayer)!;
  if (!mask) return "key of every token, before and after it";
  return mask.window
    ? `keys of the last ${counted(mask.window, "token")}, up to itself`
    : "key of each token up to itself";
}

export const ATTENTION: Topic = {
  name: "Attention",
  opens: ["pattern"],
  kin: /^(attn|ln1_post\.in)/,
  how(subject) {
    const { model, part, spec, spec: { heads, kv_heads, head_width } } = subject;
    return [
      sentences(
        `Each of ${heads} heads gives every token a query, a key and a value, of ${head_width} numbers each.`,
        kv_heads < heads && `Groups of ${heads / kv_heads} heads share their keys and values.`,
      ),
      `A token's query is matched with the ${matched(subject)}.`,
      "Softmax turns the matches into weights that sum to 1, and the values are mixed by those weights.",
      sentences(
        `The heads' mixes are joined and ${added(spec)}.`,
        !towerOf(model, part.stack).has_source && "Nowhere else do tokens meet.",
      ),
    ];
  },
};

export const CROSS: Topic = {
  name: "Cross",
  opens: ["pattern"],
  kin: /^cross_attn/,
  how: ({ spec }) => [
    `The encoder reads the source once. From its output, each of this block's ${spec.heads} heads makes a key and a value for every source token.`,
    "Each token of the target makes a query, and matches it with all of those keys. Nothing is masked.",
    "The source's values are mixed by the weights, and added to the target's stream. This is the only way in which the source reaches the decoder.",
  ],
};

/** The score's formula, with `around` applied to it. A cap needs a line before that. */
function scores({ spec, part, cross }: Subject, around = (score: string) => score): string[] {
  const match = sentences(
    "Q K^T",
    spec.scale_scores && `/ ${scoreDivisor(spec, (width) => `√{ ${width} }`)}`,
    spec.scale_by_depth && `/ ${part.block! + 1}`,
    spec.buckets && !cross && "+ bias",
  );
  const mask = part.mask ? " + mask" : "";
  return spec.score_cap
    ? [`s = ${match}`, around(capped(spec.score_cap, "s") + mask)]
    : [around(match + mask)];
}

function ruledOut({ part: { mask }, cross }: Subject): string {
  if (!mask) return `There is no causal mask: every ${cross ? "source " : ""}token counts.`;
  return mask.window
    ? `The mask leaves the last ${counted(mask.window, "token")}, counting the query's own.`
    : "The mask rules out the tokens that come later.";
}

function looks({ part: { mask }, cross }: Subject): string {
  if (cross) return "Each token of the target looks at the whole source";
  if (!mask) return "Each token looks at every token, before and after it,";
  return mask.window
    ? `Each token looks at a window of ${counted(mask.window, "token")}, ending with itself,`
    : "Each token looks back at the tokens before it";
}

function projection(noun: string, title: string, own: string, across: string): Role {
  const ofSource = ({ cross, part }: Subject) => cross && part.on_source;
  return {
    title: ({ cross, part }) =>
      cross ? `${part.on_source ? "Source" : "Target"} ${title.toLowerCase()}` : title,
    sentence: ({ cross, part: { shape: [, heads, width] } }) =>
      `${cross ? across : own} Each token has ${heads}, of ${width} numbers each.`,
    formula: (subject) => [
      `${title[0]} = ${product(subject.part, ofSource(subject) ? "encoded" : "x")}`,
    ],
    cell: (subject) => ofSource(subject) && `Source's ${noun}`,
    noun,
    comes: (subject) =>
      ofSource(subject) && "It is made from the encoder's output for this source token. " +
        weighted(`those ${n(subject.spec.width)} numbers`),
  };
}

const patternTitle = ({ cross }: Subject) => cross ? "Cross-attention" : "Attention";

export const ROLES: Record<string, Role> = {
  query: projection(
    "query",
    "Queries",
    "A query says what a token is looking for.",
    "A query says what a token of the target is looking for in the source.",
  ),
  key: projection(
    "key",
    "Keys",
    "A key says what a token can be found by.",
    "A key says what a source token can be found by. It is made once, from the encoder's output.",
  ),
  value: projection(
    "value",
    "Values",
    "A value is what a token hands over when it is found.",
    "A value is what a source token hands over. It is made once, from the encoder's output.",
  ),
  scores: {
    title: ({ cross }) => cross ? "Cross scores" : "Attention scores",
    sentence: (subject) =>
      sentences(
        "How well each query matches each key.",
        !subject.spec.scale_scores && "This model does not scale them down.",
        subject.spec.score_cap && `A soft cap keeps them within ±${subject.spec.score_cap}.`,
        ruledOut(subject),
      ),
    formula: scores,
    cell: "Score",
    noun: "score",
  },
  pattern: {
    title: patternTitle,
    sentence: (subject) => `${looks(subject)} and copies in what it finds useful.`,
    formula: (subject) => scores(subject, (score) => `softmax ( ${score} ) V`),
    cell: patternTitle,
    noun: "attention",
  },
  mix: {
    title: "Mixed values",
    sentence: ({ cross }) =>
      `Each head averages the values of the ${cross ? "source " : ""}tokens that it looked at, ` +
      "by its attention weights.",
    formula: ({ spec, cross }) => [`z = pattern V_${cross ? "S" : "T"}×${spec.head_width}`],
    cell: "Mixed value",
    noun: "mix",
  },
  head_write: {
    sentence: ({ spec }) =>
      (beforeAdding(spec)
        ? `One head's share of attention's output, before its ${beforeAdding(spec)}`
        : "What one head adds to the stream") +
      ": its mix of values, through its own rows of the output projection.",
    formula: ({ spec }) => [`z_head W_${spec.head_width}×${n(spec.width)}`],
    cell: "Head's write",
    noun: "write",
  },
  output_projection: {
    sentence: ({ spec, cross }) =>
      `Joins what the ${spec.heads} heads found${cross ? " in the source" : ""} into one vector, ` +
      `which is ${added(spec)}.`,
    formula: ({ part }) => [product(part, "z")],
    cell: ({ cross }) => cross && "Cross-attention's write",
    noun: writeNoun,
    comes: ({ spec }) =>
      `What all ${spec.heads} heads found, weighted and added up for one channel.`,
  },
};
