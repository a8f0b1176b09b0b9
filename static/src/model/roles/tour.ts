/** The tour's sentences that depend on a model's design. */

import type { ModelDescription } from "../../api/types.ts";
import { hasStep } from "../parts.ts";

const ADDED =
  "is added to the token's own. The same token in another place now has another vector.";

/** By the op that tells a model of positions. */
const POSITIONS: Record<string, string> = {
  embed: `So a second table has a row for each position, and that row ${ADDED}`,
  sinusoid: `So each position has a fixed row, read off sine waves of many speeds, which ${ADDED}`,
  rotate: "So this model turns pairs of each token's numbers, like the hands of a clock, by " +
    "an angle that grows with its position. Two tokens can then tell how far apart they are.",
  relative_bias:
    "So this model learns a number for each distance between two tokens, which makes " +
    "one more or less likely to look at the other. Nothing is added to the vectors.",
};

export const POSITION_ROLES = ["positions", "turned_query", "distance_bias"];

export function howPositionsEnter({ parts }: ModelDescription): string {
  const part = parts.find(({ role }) => POSITION_ROLES.includes(role));
  return part
    ? POSITIONS[part.op] ?? ""
    : "This model is told of no positions, so the only hint is that a token cannot look ahead.";
}

export const isPostNorm = (model: ModelDescription) => hasStep(model, "sum_norm");

export function arrangementOf(model: ModelDescription): string {
  if (isPostNorm(model)) return "post-norm";
  if (!hasStep(model, "norm")) return "neither: its norms are on what each step writes";
  if (hasStep(model, "output_norm")) return "pre-norm, with a second norm on what each step writes";
  const together = model.parts.some(({ role, reads }) => role === "stream" && reads.length > 2);
  return together ? "pre-norm, with its two steps side by side" : "pre-norm";
}
