/** The next token's chances, without the edits and with them. */

import { useSignal } from "@preact/signals";
import { outputPart, predicts } from "../../model/parts.ts";
import type { Candidate } from "../../api/types.ts";
import { Check } from "../../widgets/controls/check.tsx";
import { Meter } from "../../widgets/controls/meter.tsx";
import { followed, TokenText } from "../../widgets/controls/token_text.tsx";
import { useLatest } from "../../widgets/data/loaded.ts";
import { aboutRun } from "../../widgets/data/sources.ts";
import { Table } from "../../widgets/marks/table.tsx";
import { Measured } from "../../widgets/section.tsx";
import { type Live, sized } from "../../selection/inspector.ts";
import { withoutEdits } from "../../selection/run.ts";
import { formatPercent } from "../../basics/numbers.ts";
import { beforeAndAfter, OutputChange } from "./output_change.tsx";
import { baseline } from "../../selection/edits/state.ts";

function Chances(props: { listed: Candidate[]; before: Float32Array; after: Float32Array }) {
  const { listed, before, after } = props;
  const larger = ({ id }: Candidate) => Math.max(before[id], after[id]);
  const rows = [...new Map(listed.map((each) => [each.id, each])).values()]
    .sort((a, b) => larger(b) - larger(a));
  const moved = before.reduce((sum, chance, id) => sum + Math.abs(chance - after[id]), 0) / 2;
  return (
    <>
      <Table name="chances" columns={["token", "without edits", "with edits"]}>
        {rows.map(({ id, text }) => (
          <tr key={id} data-id={id}>
            <th>
              <TokenText text={text} />
            </th>
            {[before, after].map((chances, side) => (
              <td key={side} title={chances[id].toPrecision(7)}>
                <div>
                  <Meter share={chances[id] / larger(rows[0])} />
                  {formatPercent(chances[id])}
                </div>
              </td>
            ))}
          </tr>
        ))}
      </Table>
      <p class="footnote">{formatPercent(moved)} of the probability has moved.</p>
    </>
  );
}

export function SideBySide({ shown }: { shown: Live }) {
  const atFollowed = useSignal(false);
  // The unedited run arrives after the edited one. Until then the last pair stays.
  const latest = useLatest(baseline.value && { run: baseline.value, edited: shown });
  if (!latest) return null;
  const { run, edited } = latest;
  const plain = { ...edited, run, recipe: withoutEdits(edited.recipe) };
  if (!predicts(edited.model)) return <OutputChange {...{ plain, edited }} />;
  const last = edited.run.tokens.length - 1;
  const earlier = edited.tower.predicts && edited.position !== last;
  const [position, count] = [atFollowed.value && earlier ? edited.position : last, sized(5, 10)];
  const top = (live: Live) =>
    aboutRun(live, "top", { position, count }, `run.top(${count}, ${position})`);
  const { name } = outputPart(edited.model, "probabilities")!;
  const figure = `plot.logits(run, ${position})`;
  const { before, after } = beforeAndAfter({ plain, edited }, name, position, figure);
  return (
    <Measured
      name="side-by-side"
      title={position === last ? "Next token" : <>Next after {followed(edited)}</>}
      note="at temperature 1"
      sources={{ before, after, was: top(plain), now: top(edited) }}
      offers={[after, before]}
      controls={earlier && (
        <Check
          label="After the followed token"
          on={atFollowed.value}
          set={(on) => (atFollowed.value = on)}
        />
      )}
    >
      {({ before, after, was, now }) => (
        <div data-behind={edited.run !== shown.run}>
          <Chances listed={[...was, ...now]} before={before.values} after={after.values} />
        </div>
      )}
    </Measured>
  );
}
