/** What an encoder adds to a token's row before its blocks, and the sum of it all. */

import { formatCount as n } from "../../basics/numbers.ts";
import type { Role, Subject, Topic } from "./entry.ts";

const isSingle = ({ spec }: Subject) => spec.token_types === 1;

/** The nouns of what the sum reads. */
const termsOf = ({ model, part }: Subject) =>
  part.reads.map((name) => model.parts.find((own) => own.name === name)!.role)
    .map((role) => role === "positions" ? "position" : role.replace("_", " "));

export const START: Topic = {
  name: "Start",
  opens: ["token_type", "embedding_sum"],
  kin: /^(type_embed|ln_embed\.in)/,
  how: (subject) => [
    ...subject.spec.token_types! > 1
      ? [
        "A prompt can be a pair of sentences. Up to the first separator a token has type 0, and after it type 1.",
        "Each type has a learned vector, which tells the blocks what sentence a token is in.",
      ]
      : [],
    "A token's rows from every table are added up, channel by channel.",
    "A norm brings the sum to a standard size. That is where the stream starts.",
  ],
};

export const ROLES: Record<string, Role> = {
  token_type: {
    topic: START,
    sentence: (subject) =>
      isSingle(subject)
        ? "This model has one token type, so every token gets the same learned vector, in either sentence of a pair."
        : "Says which sentence of a pair a token is in. Its type picks one row of a learned table, which is added to its vector.",
    formula: ({ spec }) => [`S_${spec.token_types}×${n(spec.width)} [ type ]`],
    cell: "Token type's vector",
    noun: "type",
    comes: "It is looked up, not computed: the token's type picks a row of a learned table.",
    weight: ["Table of token types", "table"],
  },
  embedding_sum: {
    topic: START,
    sentence: "All that is known of a token before the blocks, in one vector. A norm comes next.",
    formula: (subject) => [termsOf(subject).join(" + ")],
    noun: "sum",
  },
};
