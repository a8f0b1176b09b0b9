/** Says, above whatever else is shown, that the run is edited. */

import { fetchTensor } from "../../api/client.ts";
import { IconButton } from "../../widgets/controls/icon.tsx";
import { Message } from "../../widgets/controls/message.tsx";
import { can } from "../../api/backend.ts";
import { resource } from "../../selection/resource.ts";
import { shown, shownRun } from "../../selection/shown.ts";
import { counted } from "../../basics/numbers.ts";
import { openEditor } from "../../widgets/edit_actions.tsx";
import { DifferenceToggle } from "./difference.tsx";
import { hasBaseline } from "../../selection/baseline.ts";
import { edits, undo, whyLeftOut } from "../../selection/edits/state.ts";
import { entries, type Entry } from "../../selection/edits/words.ts";

/** The latest stand in the band, and all of them in the inspector. */
const NAMED = 2;

export function Undo({ entry }: { entry: Entry }) {
  // A lesson's file has the run with all of its edits, and with none.
  if (!can("edit") && entry.edits.length < edits.value.length) return null;
  return (
    <IconButton
      icon="close"
      label={`Undo: ${entry.words}`}
      title="Undo this edit"
      onClick={() => undo(entry.edits)}
    />
  );
}

/** The run, if its last stream holds NaN or infinity. The server refuses only such logits. */
const overflowed = resource((abort) => {
  const run = shownRun.value;
  if (!run || !shown.peek()!.recipe.edits) return null;
  const { name } = shown.peek()!.model.parts.findLast(({ block }) => block !== null)!;
  return fetchTensor(run, name, { fit: [1, 1] }, abort)
    .then(({ values }) => Number.isFinite(values[0]) ? null : run);
});

export function EditedBand() {
  const { model, run, recipe } = shown.value ?? {};
  if (!run || !edits.value.length) return null;
  const listed = entries(model!, edits.value, run);
  const unfit = listed.filter((entry) => whyLeftOut(entry.edits));
  const overflows = overflowed.value === run;
  const rest = recipe!.edits ? " The rest apply." : "";
  return (
    <div class={`notice edited ${unfit.length || overflows ? "failure" : "altered"}`}>
      {unfit.length > 0
        ? (
          <p role="alert">
            <b>
              {unfit.length > 1 ? `${unfit.length} edits are` : "This edit is"} left out.{rest}
            </b>{" "}
            <Message text={whyLeftOut(unfit.at(-1)!.edits)!} />
          </p>
        )
        : overflows
        ? (
          <p role="alert">
            <b>With these edits, some of the last block's output is NaN or infinite.</b>{" "}
            Undo the one that overflows, or give it a smaller value.
          </p>
        )
        : <b role="status">Edited run</b>}
      <ol>
        {(unfit.length ? unfit : listed).slice(-NAMED).map((entry, at) => (
          <li key={at}>
            <span title={[entry.words, entry.from].join(" ").trim()}>{entry.words}</span>
            <Undo entry={entry} />
          </li>
        ))}
      </ol>
      <button type="button" class="quiet" onClick={() => openEditor()}>
        {listed.length > Math.min(NAMED, unfit.length || NAMED)
          ? `All ${counted(listed.length, "edit")}`
          : "Details"}
      </button>
      {recipe!.edits && !hasBaseline.value && <DifferenceToggle from="the unedited run's" />}
      <button type="button" class="button small" onClick={() => undo(edits.value)}>Undo all</button>
    </div>
  );
}
