/** A logit's split, as the sections load and offer it. */

import type { PartDescription } from "../../api/types.ts";
import { sublayerName, withRole } from "../../model/parts.ts";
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

export function byUnit(shown: Live, goal: Goal) {
  const [block, { position }] = [blockOf(withRole(shown, "units")!), shown];
  const lines = `${python(shown, goal)}.units(${JSON.stringify(block)})`;
  const options = { ...goal, position, block };
  return { ...aboutRun(shown, "attribution/{block}/units", options, lines), label: "units" };
}
