/** What the edits do to a cell, once its own arithmetic is done. */

import { type Fact, Facts, Section } from "../../widgets/section.tsx";
import { digits, operandDigits } from "../../basics/digits.ts";
import type { Explanation } from "../../selection/trace/state.ts";

type Edited = Explanation["edits"][0];

function inWords({ kind, amount }: Edited): string {
  const words = {
    zero: "Set to 0",
    set: `Set to ${operandDigits(amount)}`,
    patch: "Patched from the other run",
    ban: "Switched off",
    force: "Forced: raised to the highest score",
    scale: `Multiplied by ${operandDigits(amount)}`,
    add: `Plus ${operandDigits(amount)}`,
  };
  return words[kind];
}

export function ThroughEdits({ edits }: { edits: Edited[] }) {
  const after = edits.map((edit): Fact => [inWords(edit), digits(edit.after)]);
  return (
    <Section name="through-edits" title={edits.length > 1 ? "Your edits" : "Your edit"}>
      <Facts facts={[["Before", digits(edits[0].before)], ...after]} />
    </Section>
  );
}
