import { batch } from "@preact/signals";
import { summaryOf } from "../../selection/catalogue.ts";
import { runModel } from "../../selection/actions.ts";
import { modelId } from "../../selection/run.ts";
import { edits, pair, prompt } from "../../selection/selection.ts";
import { formatDownload } from "../../basics/numbers.ts";
import { forgetHidden } from "../../selection/masking.ts";

/** On its own example: T5 would not translate a text that names no task. */
function open(id: string): void {
  batch(() => {
    [prompt.value, pair.value, edits.value] = [null, null, []];
    forgetHidden();
    runModel(id);
  });
}

/** Opens another model, if this server offers it. One that must be fetched says so. */
export function SwitchTo({ id, children }: { id: string; children?: string }) {
  const summary = summaryOf(id);
  if (!summary || id === modelId.value) return null;
  const { name, state, download_bytes } = summary;
  return (
    <button type="button" class="button" onClick={() => open(id)}>
      {children ?? `Open ${name}`}
      {state !== "ready" && download_bytes && <small>gets {formatDownload(download_bytes)}</small>}
    </button>
  );
}
