/** A logit's split, as the sections load and offer it. */

import type { PartDescription } from "../../api/types.ts";
import { sublayerName } from "../../model/parts.ts";
import { mlpPart } from "../../model/roles/mixture.ts";
import { pythonValue } from "./snippets.ts";
import { aboutRun } from "./sources.ts";
import type { Live } from "../../selection/inspector.ts";
import type { Goal } from "../../selection/trace/state.ts";

export interface WhyProps {
  shown: Live;
  goal: Goal;
}

const python = ({ position }: Live, { toward, against }: Goal) =>
  `run.attribute(${toward}, ${pythonValue(against ?? undefined)}, ${position})`;

export const logitSplit = (shown: Live, goal: Goal) =>
  aboutRun(shown, "attribution", { ...goal, position: shown.position }, python(shown, goal));

/** With one tower, the block's number will do. */
const blockOf = (part: PartDescription) => part.stack ? sublayerName(part) : part.block!;

/** The selected head's share, by the token that it came from. */
export function bySource(shown: Live, goal: Goal) {
  const { head, position } = shown;
  const block = blockOf(shown.pattern);
  const options = { ...goal, position, block, index: `${head}` };
  const lines = `${python(shown, goal)}.sources(${JSON.stringify(block)})[${head}]`;
  return { ...aboutRun(shown, "attribution/{block}/sources", options, lines), label: "sources" };
}

/** An MLP's share by its units or its experts, or one expert's by its units. */
export function mlpShares(shown: Live, goal: Goal, by: "units" | "experts", expert?: number) {
  const [block, { position }] = [blockOf(mlpPart(shown, "units")!), shown];
  const index = expert?.toString();
  const lines = `${python(shown, goal)}.${by}(${JSON.stringify(block)})${
    index ? `[${index}]` : ""
  }`;
  const options = { ...goal, position, block, index };
  return { ...aboutRun(shown, `attribution/{block}/${by}`, options, lines), label: by };
}
