/** For a block with no logits: how far the edits move its output. */

import { lengthOf, peak } from "../../basics/arrays.ts";
import { followed } from "../../widgets/controls/token_text.tsx";
import { tensor } from "../../widgets/data/sources.ts";
import { Facts, Measured } from "../../widgets/section.tsx";
import type { Live } from "../../selection/inspector.ts";
import { digits } from "../../basics/digits.ts";

type Runs = Record<"plain" | "edited", Live>;

/** One token's row of a part, without the edits and with them. */
export function beforeAndAfter(
  { plain, edited }: Runs,
  name: string,
  position: number,
  figure?: string,
) {
  const side = (live: Live, which: string) => {
    const source = tensor(live, name, `${position}`);
    return { ...source, label: `${source.label} ${which} edits`, figure };
  };
  return { after: side(edited, "with"), before: side(plain, "without") };
}

export function OutputChange(runs: Runs) {
  const { edited } = runs;
  return (
    <Measured
      name="output-change"
      title={<>Output for {followed(edited)}</>}
      sources={beforeAndAfter(runs, edited.model.parts.at(-1)!.name, edited.position)}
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
