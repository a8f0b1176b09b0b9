/** Where there are no chances: how far the edits move its output. */

import { lengthOf, peak } from "../../basics/arrays.ts";
import { followed } from "../../widgets/controls/token_text.tsx";
import { tensor } from "../../widgets/data/sources.ts";
import { Facts, Measured } from "../../widgets/section.tsx";
import type { Live } from "../../selection/inspector.ts";
import { digits } from "../../basics/digits.ts";
import { axisName } from "../../model/roles/words.ts";

/** A run and what it is set against: itself without the edits, or another model's. */
export interface Runs extends Record<"plain" | "edited", Live> {
  names: [plain: string, edited: string];
}

/** One token's row of a part, without the edits and with them. */
export function beforeAndAfter(
  { plain, edited, names }: Runs,
  name: string,
  position: number,
  figure?: string,
) {
  const side = (live: Live, which: string) => {
    const source = tensor(live, name, `${position}`);
    return { ...source, label: `${source.label} ${which}`, figure };
  };
  return { after: side(edited, names[1]), before: side(plain, names[0]) };
}

export function OutputChange(runs: Runs) {
  const { edited } = runs;
  const part = edited.model.parts.at(-1)!;
  return (
    <Measured
      name="output-change"
      title={<>Output for {followed(edited)}</>}
      sources={beforeAndAfter(runs, part.name, edited.position)}
    >
      {({ before, after }) => {
        const change = after.values.map((value, at) => value - before.values[at]);
        const most = peak(change);
        return (
          <Facts
            facts={[
              [
                `Length ${runs.plain.run.model === edited.run.model ? "" : "in "}${runs.names[0]}`,
                digits(lengthOf(before.values)),
              ],
              ["Length of the change", digits(lengthOf(change))],
              [`Largest, in ${axisName(part.axes.at(-1)!)} ${most}`, digits(change[most])],
            ]}
          />
        );
      }}
    </Measured>
  );
}
