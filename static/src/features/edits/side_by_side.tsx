/** The answer's chances, without the edits and with them. */

import { useSignal } from "@preact/signals";
import { outputPart } from "../../model/parts.ts";
import type { Candidate } from "../../api/types.ts";
import { Check } from "../../widgets/controls/check.tsx";
import { Meter } from "../../widgets/controls/meter.tsx";
import { TokenText } from "../../widgets/controls/token_text.tsx";
import { useLatest } from "../../widgets/data/loaded.ts";
import { aboutRun } from "../../widgets/data/sources.ts";
import { Table } from "../../widgets/marks/table.tsx";
import { Measured } from "../../widgets/section.tsx";
import { type Live, sized } from "../../selection/inspector.ts";
import { withoutEdits } from "../../selection/run.ts";
import { formatPercent } from "../../basics/numbers.ts";
import { beforeAndAfter, OutputChange, type Runs } from "./output_change.tsx";
import { baseline } from "../../selection/edits/state.ts";
import { answerCount, answerPosition, chancesOf, taskOf, writes } from "../../model/task.ts";
import { answerWords } from "../../model/roles/answers.ts";
import { AnswerTitle } from "../../widgets/answer_title.tsx";
import { capitalised } from "../../basics/visible.ts";

interface Props {
  model: Live["model"];
  names: Runs["names"];
  listed: Candidate[];
  before: Float32Array;
  after: Float32Array;
}

function Chances({ model, names, listed, before, after }: Props) {
  const larger = ({ id }: Candidate) => Math.max(before[id], after[id]);
  const rows = [...new Map(listed.map((each) => [each.id, each])).values()]
    .sort((a, b) => larger(b) - larger(a));
  const moved = before.reduce((sum, chance, id) => sum + Math.abs(chance - after[id]), 0) / 2;
  return (
    <>
      <Table name="chances" columns={[answerWords(model).entry, ...names]}>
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
      {chancesOf(model) === "softmax" && (
        <p class="footnote">{formatPercent(moved)} of the probability has moved.</p>
      )}
    </>
  );
}

export function SideBySide({ shown }: { shown: Live }) {
  // The unedited run arrives after the edited one. Until then the last pair stays.
  const latest = useLatest(baseline.value && { run: baseline.value, edited: shown });
  if (!latest) return null;
  const { run, edited } = latest;
  const plain = { ...edited, run, recipe: withoutEdits(edited.recipe) };
  const behind = edited.run !== shown.run;
  return <Answers {...{ plain, edited, behind }} names={["without edits", "with edits"]} />;
}

export function Answers({ behind, ...runs }: Runs & { behind: boolean }) {
  const { plain, edited, names } = runs;
  const atFollowed = useSignal(false);
  if (!outputPart(edited.model, "probabilities")) return <OutputChange {...runs} />;
  const last = answerPosition(edited.run);
  const earlier = edited.tower.predicts && edited.position !== last;
  // Where each token has an answer of its own, the followed one's is what is asked for.
  const own = ["masked_token", "token_label"].includes(taskOf(edited.model));
  const position = (own || atFollowed.value) && earlier ? edited.position : last;
  const count = Math.min(sized(5, 10), answerCount(edited.model));
  const top = (live: Live) =>
    aboutRun(live, "top", { position, count }, `run.top(${count}, ${position})`);
  const { name } = outputPart(edited.model, "probabilities")!;
  const figure = `plot.logits(run, ${position})`;
  const { before, after } = beforeAndAfter(runs, name, position, figure);
  return (
    <Measured
      name="side-by-side"
      title={<AnswerTitle shown={edited} position={position} />}
      note={writes(edited.model) && "at temperature 1"}
      sources={{ before, after, was: top(plain), now: top(edited) }}
      offers={[after, before]}
      controls={earlier && !own && (
        <Check
          label={`${capitalised(answerWords(edited.model).at)} the followed token`}
          on={atFollowed.value}
          set={(on) => (atFollowed.value = on)}
        />
      )}
    >
      {({ before, after, was, now }) => (
        <div data-behind={behind}>
          <Chances
            model={edited.model}
            names={names}
            listed={[...was, ...now]}
            before={before.values}
            after={after.values}
          />
        </div>
      )}
    </Measured>
  );
}
