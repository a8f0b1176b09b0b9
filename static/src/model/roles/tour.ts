/** The tour's sentences that depend on a model's design. */

import type { ModelDescription } from "../../api/types.ts";
import { hasStep } from "../parts.ts";
import { taskOf } from "../task.ts";
import { answerWords } from "./answers.ts";

export function jobOf(model: ModelDescription): string {
  const gives = answerWords(model).noun === "label"
    ? "guesses a label for"
    : "works out numbers for";
  return {
    next_token: "guesses what comes next",
    masked_token: "guesses the word under a mask",
    text_label: `${gives} it`,
    token_label: `${gives} each piece of it`,
    none: "gives each piece of it a list of numbers",
  }[taskOf(model)];
}

/** By the op that tells a model of positions. */
const POSITIONS: Record<string, string> = {
  embed: "has a second table, with a vector for each position, and adds that to the token's own",
  sinusoid: "reads a vector for each position off sine waves, and adds that to the token's own",
  rotate: "turns pairs of a token's numbers like the hands of a clock, further at each position",
  relative_bias: "learns a number for each distance between tokens, which sways their attention",
};

export const POSITION_ROLES = ["positions", "turned_query", "distance_bias"];

export function howPositionsEnter({ name, parts }: ModelDescription): string {
  const part = parts.find(({ role }) => POSITION_ROLES.includes(role));
  const how = part ? POSITIONS[part.op] ?? "is told them here" : "is told of no positions at all";
  return `The model ${name} ${how}.`.replace(/^The model (?=[A-Z])/, "");
}

export function arrangementOf(model: ModelDescription): string {
  if (hasStep(model, "sum_norm")) return "post-norm";
  if (!hasStep(model, "norm")) return "neither: its norms are on what each step writes";
  return hasStep(model, "output_norm") ? "pre-norm, with a second norm after" : "pre-norm";
}
