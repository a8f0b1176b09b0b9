/** Says, above whatever else is shown, which model the run is set against. */

import { batch } from "@preact/signals";
import { can } from "../../../api/backend.ts";
import {
  baselineId,
  baselineRefusal,
  dropBaseline,
  hasBaseline,
  nameOfModel,
} from "../../../selection/baseline.ts";
import { download, lacksWeights, summaryOf } from "../../../selection/catalogue.ts";
import { mode } from "../../../selection/inspector.ts";
import { pane } from "../../../selection/selection.ts";
import { shownRun } from "../../../selection/shown.ts";
import { IconButton } from "../../../widgets/controls/icon.tsx";
import { Message } from "../../../widgets/controls/message.tsx";
import { DifferenceToggle } from "../difference.tsx";

const showDetails = () => batch(() => ([mode.value, pane.value] = ["baseline", "inspector"]));

export function BaselineBand() {
  const [id, refusal] = [baselineId.value, baselineRefusal.value];
  if (id === null || !shownRun.value) return null;
  const absent = !refusal && lacksWeights(summaryOf(id));
  return (
    <div class={`notice baseline ${refusal ? "failure" : "altered"}`}>
      <p role={refusal ? "alert" : "status"}>
        <b>{refusal ? "Cannot compare" : "Compared"} with {nameOfModel(id)}</b> {refusal
          ? <Message text={refusal} />
          : absent
          ? "once its weights are here"
          : <span>on the same tokens</span>}
      </p>
      {absent && can("models") && (
        <button
          type="button"
          class="button small"
          onClick={() => download(id)}
        >
          Download
        </button>
      )}
      {hasBaseline.value && (
        <>
          <button type="button" class="quiet" onClick={showDetails}>Details</button>
          <DifferenceToggle from={`${nameOfModel(id)}'s`} />
        </>
      )}
      <IconButton
        icon="close"
        label="Stop comparing"
        title="Stop comparing"
        onClick={dropBaseline}
      />
    </div>
  );
}
