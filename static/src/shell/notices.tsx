import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { outage } from "../api/patience.ts";
import { lockedOut } from "../api/token.ts";
import type { ModelSummary } from "../api/types.ts";
import { IconButton } from "../widgets/controls/icon.tsx";
import { Message } from "../widgets/controls/message.tsx";
import { EditedBand } from "../features/edits/band.tsx";
import { BaselineBand } from "../features/edits/baseline/band.tsx";
import { can } from "../api/backend.ts";
import { Needs } from "../widgets/needs.tsx";
import { TrainedBand } from "../features/learn/entry.tsx";
import { FileNotice } from "../features/lesson/file/frame.tsx";
import { TourOffer } from "../features/tour/entry.tsx";
import { download, models, reload, reloading, summaryOf } from "../selection/catalogue.ts";
import { problems, retry } from "../selection/resource.ts";
import { modelId } from "../selection/run.ts";
import { positions } from "../selection/selection.ts";
import { shown, stale } from "../selection/shown.ts";
import { DownloadProgress } from "./download.tsx";

const dismissed = signal<string[]>([]);

function Failure(
  { model: { id, name, failure }, pinned }: { model: ModelSummary; pinned: boolean },
) {
  if (!pinned && dismissed.value.includes(id)) return null;
  return (
    <div class="notice failure" role="alert">
      <p>
        <b>{name} was not downloaded.</b> <Message text={failure!} />
      </p>
      <button type="button" class="button small" onClick={() => download(id)}>Try again</button>
      {!pinned && (
        <IconButton
          icon="close"
          label="Dismiss"
          onClick={() => (dismissed.value = [...dismissed.value, id])}
        />
      )}
    </div>
  );
}

function SavedAgain({ model: { id, name } }: { model: ModelSummary }) {
  const busy = reloading.value === id;
  return (
    <div class="notice note" role="status">
      <p>
        <b>The folder of {name} has changed.</b> What you see is from before that.
      </p>
      <button type="button" class="button small" aria-disabled={busy} onClick={() => reload(id)}>
        {busy ? "Loading…" : "Load it again"}
      </button>
    </div>
  );
}

function WithoutPositions() {
  return (
    <div class="notice altered" role="status">
      <p>
        <b>Positions are taken away.</b> {shown.value?.stack
          ? "The encoder cannot tell the order of its tokens, and the decoder has only its causal mask."
          : "Only the causal mask still hints at the order of the tokens."}
      </p>
      <Needs ability="run">
        <button type="button" class="button small" onClick={() => (positions.value = true)}>
          Put them back
        </button>
      </Needs>
    </div>
  );
}

/** What stays true for a while: a caveat about what is shown, and downloads under way or failed. */
export function Notices({ children }: { children: ComponentChildren }) {
  const { model, run } = shown.value ?? {};
  const selected = summaryOf(modelId.value);
  const blueprint = run ? undefined : model?.id;
  return (
    <div class="notices">
      <TourOffer />
      <FileNotice />
      {children}
      {selected?.changed && can("models") && <SavedAgain model={selected} />}
      {run && !positions.value && <WithoutPositions />}
      <TrainedBand />
      <BaselineBand />
      <EditedBand />
      {/* Other models' notes are behind the stats line. */}
      {model?.note && (!model.hub_id || !run) && (
        <p class="notice note">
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
        return state === "failed" && <Failure key={id} model={summary} pinned={id === blueprint} />;
      })}
    </div>
  );
}

const OUTAGES = {
  busy: "The server is busy. The page will carry on by itself in a moment.",
  away: "The server does not answer. The page will carry on by itself when it is back.",
};

/** Requests that are waiting to be sent again. */
export function Outage() {
  const reason = outage.value;
  return (
    <div role="status">
      {reason && reason !== "locked" && !lockedOut.value && !problems.value.length && (
        <p class="problems outage">{OUTAGES[reason]}</p>
      )}
    </div>
  );
}

/** Requests that failed. They lie over the scene, so that a typing slip moves nothing. */
export function Problems() {
  if (!problems.value.length) return null;
  const seen = shown.value?.model;
  const instead = seen?.id === modelId.value ? "an earlier run" : `another model, ${seen?.name}`;
  return (
    <div class="problems" role="alert">
      <div>
        {problems.value.map((problem) => (
          <p key={problem}>
            <Message text={problem} />
          </p>
        ))}
        {stale.value && seen && <small>What you see is {instead}.</small>}
      </div>
      <button type="button" class="button small" onClick={retry}>Try again</button>
    </div>
  );
}
