/** For a block with no logits: how far the edits move its output. */

import { lengthOf, peak } from "../../basics/arrays.ts";
import { followed } from "../../widgets/controls/token_text.tsx";
import { tensor } from "../../widgets/data/sources.ts";
import { Facts, Measured } from "../../widgets/section.tsx";
import type { Live } from "../../selection/inspector.ts";
import { digits } from "../../basics/digits.ts";

export function OutputChange({ plain, edited }: { plain: Live; edited: Live }) {
  const output = (live: Live, which: string) => {
    const source = tensor(live, live.model.parts.at(-1)!.name, `${edited.position}`);
    return { ...source, label: `${source.label} ${which} edits` };
  };
  return (
    <Measured
      name="output-change"
      title={<>Output for {followed(edited)}</>}
      sources={{ after: output(edited, "with"), before: output(plain, "without") }}
    >
      {({ before, after }) => {
        const change = after.values.map((value, at) => value - before.values[at]);
        const most = peak(change);
        return (
          <Facts
            facts={[
              ["Length without edits", digits(lengthOf(before.values))],
              ["Length of the change", digits(lengthOf(change))],
              [`Largest, in channel ${most}`, digits(change[most])],
            ]}
          />
        );
      }}
    </Measured>
  );
}
