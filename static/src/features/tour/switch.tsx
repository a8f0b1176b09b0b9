import { batch } from "@preact/signals";
import { formatDownload } from "../../basics/numbers.ts";
import { runModel, showModel } from "../../selection/actions.ts";
import { lacksWeights, summaryOf } from "../../selection/catalogue.ts";
import { forgetHidden } from "../../selection/masking.ts";
import { modelId } from "../../selection/run.ts";
import { edits, pair, position, prompt, target } from "../../selection/selection.ts";
import { TRANSLATION } from "../../selection/sweeps/examples.ts";

/** On its own example: T5 would not translate a text that names no task. */
export function openModel(id: string, how = showModel): void {
  batch(() => {
    [prompt.value, pair.value, position.value, edits.value] = [null, null, null, []];
    forgetHidden();
    how(id);
    // Its start token alone has little to look at.
    if (summaryOf(id)?.family !== "T5") return;
    [prompt.value, target.value] = [TRANSLATION.source, TRANSLATION.target!];
  });
}

/** Runs another model, if this server offers it. One that must be fetched says so. */
export function SwitchTo({ id = null }: { id?: string | null }) {
  const summary = summaryOf(id);
  if (!summary || id === modelId.value) return null;
  return (
    <button type="button" class="button" onClick={() => openModel(summary.id, runModel)}>
      Open {summary.name}
      {lacksWeights(summary) && summary.download_bytes && (
        <small>gets {formatDownload(summary.download_bytes)}</small>
      )}
    </button>
  );
}
