/** A mixture of experts: many MLPs, of which a router picks a few for each token. */

import { formatCount as n } from "../../basics/numbers.ts";
import type { Role, Subject } from "./entry.ts";
import { bent } from "./mlp.ts";
import { added, product, weighted, writeNoun } from "./notation.ts";

const countOf = ({ model }: Subject) => n(model.sizes.expert);
const chosenOf = ({ model }: Subject) => n(model.sizes.choice);

/** The softmax is over the chosen experts alone, so their weights add up to 1. */
const amongChosen = ({ spec }: Subject) => !!spec.experts?.among_chosen;

const how = (subject: Subject) => [
  `The router gives each of ${countOf(subject)} experts a score for this token.`,
  `The ${chosenOf(subject)} with the highest scores are chosen. ` +
  "The others do no work for this token.",
  `Each expert is an MLP of ${n(subject.spec.units)} units, with weights of its own.`,
  "Softmax turns the scores into weights. The chosen experts' outputs are multiplied by " +
  `those and summed, and the sum is ${added(subject.spec)}.`,
];

const times = (input: string, rows: number, columns: number) =>
  `${input} W_${n(rows)}×${n(columns)} [ expert ]`;

const widened = (name: string) => ({ spec }: Subject) => [
  `${name} = ${times("x", spec.width, spec.units)}`,
];

const throughExpert = ({ spec }: Subject) =>
  `${weighted(`the ${n(spec.width)} inputs`)} The weights are this expert's own.`;

const OWN: Record<string, Role> = {
  router: {
    title: "Router",
    sentence: (subject) =>
      `Scores each of the ${countOf(subject)} experts for each token. ` +
      `The token goes to the ${chosenOf(subject)} that score highest.`,
    formula: ({ part }) => [`scores = ${product(part, "x")}`],
    cell: "Router's score",
    noun: "score",
  },
  chosen_experts: {
    title: "Chosen experts",
    sentence: (subject) =>
      `The numbers of the ${chosenOf(subject)} experts that each token goes to, ` +
      "the highest score first.",
    formula: (subject) => [`top_${chosenOf(subject)} ( scores_${countOf(subject)} )`],
    cell: "Chosen expert",
    noun: "expert",
    comes: "It is an expert's number, and no amount: the router's scores are ranked.",
  },
  expert_weights: {
    title: "Experts' weights",
    sentence: (subject) =>
      "How much each chosen expert's output counts. " +
      (amongChosen(subject)
        ? "A token's weights add up to 1."
        : "The softmax is over all the experts, so the chosen ones' add up to less than 1."),
    formula: (subject) => [
      amongChosen(subject) ? "softmax ( scores [ chosen ] )" : "softmax ( scores ) [ chosen ]",
    ],
    cell: "Expert's weight",
    noun: "share",
    comes: (subject) =>
      "Softmax: e to this expert's score, over the sum of e to " +
      `every ${amongChosen(subject) ? "chosen " : ""}expert's. ` +
      "Taking away that sum's log does the dividing.",
  },
  expert_gate_projection: {
    title: "Experts' gate projection",
    sentence: ({ spec }) =>
      `Each chosen expert measures the token's vector against its own ${n(spec.units)} ` +
      "learned directions, one for each of its units.",
    formula: widened("gate"),
    cell: "Expert's input",
    noun: "input",
    comes: throughExpert,
  },
  expert_up_projection: {
    title: "Experts' up projection",
    sentence: "A second measurement for each of a chosen expert's units: " +
      "the amount that its gate may let through.",
    formula: widened("up"),
    cell: "Expert's up projection",
    noun: "up",
    comes: throughExpert,
  },
  expert_gate: {
    title: "Experts' gates",
    sentence: "In each chosen expert, a gate opens where its input is positive, " +
      "and stays nearly shut where it is negative.",
    formula: (subject) => [bent(subject)],
    cell: "Expert's gate",
    noun: "gate",
  },
  expert_units: {
    title: "Experts",
    sentence: (subject) =>
      `Only ${chosenOf(subject)} of the ${countOf(subject)} experts work on each token. ` +
      "In those, each unit is its gate times its up projection.",
    formula: (subject) => [`${bent(subject)} × up_${n(subject.spec.units)}`],
    cell: "Expert's unit",
    noun: "unit",
    comes: "The gate decides how much of the up projection gets through.",
  },
  expert_output: {
    title: "Experts' outputs",
    sentence: "What each chosen expert gives, before it is weighted: " +
      "each of its units writes its own direction, as strongly as it fired.",
    formula: ({ spec }) => [times("units", spec.units, spec.width)],
    cell: "Expert's output",
    noun: "output",
    comes: ({ spec }) => weighted(`this expert's ${n(spec.units)} units`),
  },
  expert_sum: {
    sentence: (subject) =>
      `The ${chosenOf(subject)} chosen experts' outputs, each times its weight, are summed. ` +
      `The sum is ${added(subject.spec)}.`,
    formula: ["Σ_chosen weight × output"],
    noun: writeNoun,
    comes:
      "Each chosen expert's output is multiplied by its weight, and the products are added up.",
  },
};

export const ROLES = Object.fromEntries(
  Object.entries(OWN).map(([name, role]): [string, Role] => [name, { how, ...role }]),
);
