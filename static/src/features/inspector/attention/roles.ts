/** What heads do, as measured on a random sequence said twice. */

import { blockName } from "../../../model/parts.ts";
import type { Schemas } from "../../../api/types.ts";
import { upTo } from "../../../basics/arrays.ts";
import type { Shown } from "../../../selection/shown.ts";
import { aboutModel } from "../../../widgets/data/sources.ts";
import { type Live, type Role, ROLES } from "../../../selection/inspector.ts";

type Scores = Schemas["HeadRoles"];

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

/** The roles are about a sequence of tokens that looks at itself. */
export const hasRoles = ({ model, cross }: Shown) => !cross && !model.spec.bare;

/** The rows of the shown tower's self-attention: one for each of its blocks. */
export function inTower({ model, stack, blocks, sublayer }: Shown, scores: Scores): Scores {
  const rows = upTo(blocks).map((at) =>
    model.attentions.indexOf(`${blockName(stack, at)}.${sublayer}`)
  );
  return Object.fromEntries(ROLES.map((own) => [own, rows.map((at) => scores[own][at])])) as Scores;
}

/** A head with a job often parks as well, so `first` is the last label to be tried. */
export function roleOf(scores: Scores, block: number, head: number): Role | undefined {
  return ROLES.find((role) => scores[role][block][head] >= EARNS);
}

/** Every head, from the best at this role down. */
export function ranked(scores: Scores, role: Role) {
  return scores[role].flatMap((row, block) => row.map((score, head) => ({ block, head, score })))
    .sort((a, b) => b.score - a.score);
}
