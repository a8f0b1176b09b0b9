/** The MLP, with or without gates. */

import { formatCount as n } from "../../basics/numbers.ts";
import { ACTIVATIONS } from "../activations.ts";
import type { Role, Subject, Topic } from "./entry.ts";
import { unitCount } from "./mixture.ts";
import { added, beforeAdding, product, weighted, writeNoun } from "./notation.ts";

const unitsOf = ({ model, part }: Pick<Subject, "model" | "part">) =>
  n(unitCount({ model, stack: part.stack, block: part.block ?? 0 }));

export const MLP: Topic = {
  name: "MLP",
  opens: ["units", "router"],
  kin: /^(mlp|ln2_post\.in)/,
  how: ({ spec, spec: { width, gated }, ...subject }) => [
    `Each of ${unitsOf(subject)} units takes a weighted sum of the token's ${n(width)} numbers.`,
    "The activation curve lets a positive sum through and holds a negative one near 0. Without that bend, the two projections would be no better than one.",
    ...gated
      ? ["That is the gate. It multiplies a second weighted sum, which can have either sign."]
      : [],
    `Each unit then adds its own direction to the ${
      beforeAdding(spec) ? "output" : "stream"
    }, as strongly as it fired.`,
  ],
};

const measures = (subject: Subject) =>
  `Measures each token's vector against ${unitsOf(subject)} learned directions, ` +
  "one for each MLP unit.";

export function bent({ spec: { activation, gated }, ...subject }: Subject): string {
  const name = activation === "gelu_tanh" ? "GELU_tanh" : ACTIVATIONS[activation];
  return `${name} ( ${gated ? "gate" : "up"}_${unitsOf(subject)} )`;
}

export const ROLES: Record<string, Role> = {
  gate_projection: {
    sentence: measures,
    formula: ({ part }) => [`gate = ${product(part, "x")}`],
    cell: "MLP input",
    noun: "input",
  },
  up_projection: {
    sentence: (subject) =>
      subject.spec.gated
        ? "A second measurement for each MLP unit: the amount that its gate may let through."
        : measures(subject),
    formula: ({ part }) => [`up = ${product(part, "x")}`],
    cell: ({ spec }) => !spec.gated && "MLP input",
    noun: ({ spec }) => spec.gated ? "up" : "input",
  },
  gate: {
    sentence:
      "A gate opens where its input is positive, and stays nearly shut where it is negative.",
    formula: (subject) => [bent(subject)],
    cell: "MLP gate",
    noun: "gate",
  },
  units: {
    sentence: ({ spec }) =>
      (spec.gated
        ? "Each unit is its gate times its up projection."
        : "A unit fires where its input is positive, and " +
          `${spec.activation === "relu" ? "is" : "stays near"} 0 elsewhere.`) +
      " The MLP works on each token alone.",
    formula: (subject) => [
      bent(subject) + (subject.spec.gated ? ` × up_${unitsOf(subject)}` : ""),
    ],
    cell: "MLP",
    noun: "unit",
    comes: ({ spec }) =>
      !!spec.gated && "The gate decides how much of the up projection gets through.",
  },
  down_projection: {
    sentence: ({ spec }) =>
      `Each unit writes its own direction, as strongly as it fired. The sum is ${added(spec)}.`,
    formula: ({ part }) => [product(part, "units")],
    noun: writeNoun,
    comes: (subject) => weighted(`the ${unitsOf(subject)} MLP units`),
  },
};
