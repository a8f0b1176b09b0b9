/** What heads do, as measured on a random sequence said twice. */

import type { Schemas } from "../../api/types.ts";
import { type Live, type Role, ROLES } from "../../selection/inspector.ts";
import { aboutModel } from "./sources.ts";

export type Scores = Schemas["HeadRoles"];

/** The mean weight on a role's target that earns its label. */
export const EARNS = 0.4;

export const NAMES: Record<Role, { name: string; badge?: string; target: string }> = {
  previous: { name: "Previous", badge: "prev", target: "the token just before" },
  duplicate: { name: "Duplicate", badge: "dup", target: "an earlier copy of the same token" },
  induction: { name: "Induction", badge: "ind", target: "what came after this token last time" },
  self: { name: "Self", badge: "self", target: "the token itself" },
  // Most heads earn this one, so a badge would say nothing.
  first: { name: "First", target: "the first token, where idle heads park" },
};

export const headRoles = (shown: Live, drawn?: Role | null) => ({
  ...aboutModel(shown, "head-roles", {}, "model.head_roles()"),
  figure: `plot.head_roles(model${drawn ? `, "${drawn}"` : ""})`,
});

/** A head with a job often parks as well, so `first` is the last label to be tried. */
export function roleOf(scores: Scores, block: number, head: number): Role | undefined {
  return ROLES.find((role) => scores[role][block][head] >= EARNS);
}
