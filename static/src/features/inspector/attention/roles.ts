/** The measured roles of the shown tower's heads. */

import { blockName } from "../../../model/parts.ts";
import { upTo } from "../../../basics/arrays.ts";
import type { Shown } from "../../../selection/shown.ts";
import type { Scores } from "../../../widgets/data/head_roles.ts";
import { type Role, ROLES } from "../../../selection/inspector.ts";

/** The roles are about a sequence of tokens that looks at itself. */
export const hasRoles = ({ model, cross }: Shown) => !cross && !model.spec.bare;

/** The rows of the shown tower's self-attention: one for each of its blocks. */
export function inTower({ model, stack, blocks, sublayer }: Shown, scores: Scores): Scores {
  const rows = upTo(blocks).map((at) =>
    model.attentions.indexOf(`${blockName(stack, at)}.${sublayer}`)
  );
  return Object.fromEntries(ROLES.map((own) => [own, rows.map((at) => scores[own][at])])) as Scores;
}

/** Every head, from the best at this role down. */
export function ranked(scores: Scores, role: Role) {
  return scores[role].flatMap((row, block) => row.map((score, head) => ({ block, head, score })))
    .sort((a, b) => b.score - a.score);
}
