/** The whole model's controls, under the stage. */

import { counted } from "../../basics/numbers.ts";
import { MOST_THREADS, rankedBy, threadCount, wholeModel } from "../../selection/paths/link.ts";
import { behind, cancel, progress, resume } from "../../selection/paths/measuring.ts";
import { picture, showWholeModel } from "../../selection/paths/picture.ts";
import { Toggle } from "../../widgets/controls/toggle.tsx";
import { Range } from "../../widgets/pickers.tsx";
import { shown } from "../../selection/shown.ts";
import { predicts } from "../../model/parts.ts";
import { isBare } from "../../model/task.ts";
import { CircuitControls } from "./circuit/stage.tsx";
import { Progress } from "./progress.tsx";

export const ScopeSwitch = () => (
  <Toggle
    label="Scope"
    options={[[false, "Block"], [true, "Whole model"]]}
    value={wholeModel.value}
    onPick={showWholeModel}
  />
);

function Measuring() {
  const threads = picture.value?.answer.threads;
  const measured = behind.value ? null : threads?.filter(({ measured }) => measured).length;
  const count = measured == null ? null : `${measured} of ${threads!.length}`;
  return <Progress going={progress.value === "measuring"} {...{ count, cancel, resume }} />;
}

export function PathsControls() {
  const [drawn, state] = [picture.value, progress.value];
  if (!shown.value?.run || isBare(shown.value.model)) return null;
  if (rankedBy.value === "circuit") return <CircuitControls />;
  const weighs = rankedBy.value === "attention";
  return (
    <div class="paths-controls">
      <Range
        label="Threads"
        value={threadCount.value}
        min={1}
        max={MOST_THREADS}
        onPick={(count) => (threadCount.value = count)}
      >
        {drawn && (
          <>
            <b>{drawn.threads.length}</b> strongest
            {drawn.links.length > 0 && ` + ${counted(drawn.links.length, "link")}`}
          </>
        )}
      </Range>
      {state && state !== "settled" && <Measuring />}
      {predicts(shown.value.model) && (
        <Toggle
          label="Threads by"
          options={[[false, "Effect"], [true, "Attention"]]}
          value={weighs}
          onPick={(own) => own === weighs || (rankedBy.value = own ? "attention" : "cut")}
        />
      )}
    </div>
  );
}
