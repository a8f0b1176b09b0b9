/** Making a cell's edit: what it will give, and then what it gave. */

import { asOnePress } from "../../basics/one_press.ts";
import { EditToggle } from "../../widgets/edit_actions.tsx";
import { areOnly, inForce, replaceAll } from "../../selection/edits/state.ts";
import { entries } from "../../selection/edits/words.ts";
import { NotHeld } from "../../api/abilities.ts";
import { Needs } from "../../widgets/needs.tsx";
import { useAnswer } from "../../widgets/data/loaded.ts";
import { aboutRun } from "../../widgets/data/sources.ts";
import type { Live } from "../../selection/inspector.ts";
import { formatLogit } from "../../basics/numbers.ts";
import { editOf } from "../../selection/sweeps/cells.ts";
import { type Cell, measureName } from "../../selection/sweeps/map.ts";
import type { Swept } from "../../selection/sweeps/state.ts";

interface Props {
  shown: Live;
  sweep: Swept;
  /** The one whose prompt is on screen. */
  pair: number;
}

/** From the run itself, and not from the map. */
function MeasureNow({ shown, sweep, pair }: Props) {
  const [toward, against] = [sweep.toward[pair]!, sweep.against[pair] ?? undefined];
  const answer = useAnswer({ measure: aboutRun(shown, "measure", { toward, against }) });
  if (answer instanceof NotHeld) return null;
  return (
    <p class="footnote measure-now" role="status" data-behind={!answer}>
      With the edits in force, the {measureName([sweep.recipe.pairs[pair]])} is{" "}
      <b>{!answer ? "…" : answer.measure === null ? "not finite" : formatLogit(answer.measure)}</b>.
    </p>
  );
}

export function Apply({ cell: { row, column, estimated }, ...props }: Props & { cell: Cell }) {
  const { shown, sweep, pair } = props;
  const own = editOf(sweep, pair, row, column);
  const [all, listed] = [[...sweep.edits, ...own], entries(shown.model, own, shown.run)];
  const words = listed[0].words +
    (listed[1] ? `, and in the next ${listed[2] ? `${listed.length - 1} blocks` : "block"}` : "");
  // The cell's figure is for its edit on top of those that were swept, and of no others.
  const asSwept = areOnly(sweep.edits) || areOnly(all);
  const gives = <b>{estimated && "about "}{formatLogit(sweep.results[pair][row][column])}</b>;
  function replace({ currentTarget }: Event) {
    asOnePress();
    // This button goes, and the next one undoes the edit.
    ((currentTarget as Element).nextElementSibling as HTMLElement).focus();
    replaceAll(all);
  }
  return (
    <div class="sweep-apply">
      {(sweep.results.length > 1 || !asSwept) && (
        <p class="footnote promise">
          {sweep.results.length > 1 ? `On pair ${pair}, the prompt above, this` : "This"} edit gives
          {" "}
          {gives}
          {!asSwept &&
            (sweep.edits.length ? " with only the edits that were swept" : " with no other edit")}.
        </p>
      )}
      <Needs ability="edit">
        <div class="edit-row">
          {!asSwept && (
            <button type="button" class="button small edit-toggle" onClick={replace}>
              {words}, {sweep.edits.length ? "on the run that was swept" : "in place of your edits"}
            </button>
          )}
          <EditToggle edits={own}>
            {asSwept ? words : inForce(own) ? "Added to your edits" : "Add it to your edits"}
          </EditToggle>
        </div>
      </Needs>
      {shown.recipe.edits && sweep.toward[pair] !== null && <MeasureNow {...props} />}
    </div>
  );
}
