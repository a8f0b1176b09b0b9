import { signal } from "@preact/signals";
import type { ModelSummary } from "../api/types.ts";
import { Icon } from "../controls/icon.tsx";
import { download, models } from "../state/catalogue.ts";
import { problems, retry } from "../state/resource.ts";
import { shown, stale } from "../state/shown.ts";
import { DownloadProgress } from "./download.tsx";

const dismissed = signal<string[]>([]);

function Failure({ model: { id, name, failure } }: { model: ModelSummary }) {
  return (
    <div class="notice failure" role="alert">
      <p>
        <b>{name} was not downloaded.</b> {failure}
      </p>
      <button type="button" class="button small" onClick={() => download(id)}>Try again</button>
      <button
        type="button"
        class="quiet"
        aria-label="Dismiss"
        onClick={() => (dismissed.value = [...dismissed.value, id])}
      >
        <Icon name="close" />
      </button>
    </div>
  );
}

/** What stays true for a while: the model's note, and downloads under way or failed. */
export function Notices() {
  const { model, run } = shown.value ?? {};
  const blueprint = run ? undefined : model?.id;
  return (
    <div class="notices">
      {model?.note && (
        <p class="notice">
          <span>
            <b>{model.name}</b> {model.note}
          </span>
        </p>
      )}
      {models.value.map((summary) => {
        const { id, state } = summary;
        if (state === "downloading" && id !== blueprint) {
          return (
            <div key={id} class="notice">
              <DownloadProgress model={summary} />
            </div>
          );
        }
        const wanted = id === blueprint || !dismissed.value.includes(id);
        return state === "failed" && wanted && <Failure key={id} model={summary} />;
      })}
    </div>
  );
}

/** Requests that failed. They lie over the scene, so that a typing slip moves nothing. */
export function Problems() {
  if (!problems.value.length) return null;
  return (
    <div class="problems" role="alert">
      <div>
        {problems.value.map((problem) => <p key={problem}>{problem}</p>)}
        {stale.value && <small>What you see is an earlier run.</small>}
      </div>
      <button type="button" class="button small" onClick={retry}>Try again</button>
    </div>
  );
}
