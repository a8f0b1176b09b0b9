import { isDesign } from "../api/client.ts";
import type { ModelSummary } from "../api/types.ts";
import { can } from "../api/backend.ts";
import { runModel } from "../selection/actions.ts";
import { isShared, lacksWeights, summaryOf } from "../selection/catalogue.ts";
import { readyModel } from "../selection/run.ts";
import { formatDownload } from "../basics/numbers.ts";
import { DownloadProgress } from "./download.tsx";

function RunButton(
  { model, label, primary }: { model: ModelSummary; label: string; primary?: boolean },
) {
  if (!can("models")) return null;

  return (
    <button
      type="button"
      class={primary ? "button primary" : "button"}
      onClick={() => runModel(model.id)}
    >
      {label}
      {lacksWeights(model) && model.download_bytes && (
        <small>{formatDownload(model.download_bytes)}</small>
      )}
    </button>
  );
}

function Advice({ model }: { model: ModelSummary }) {
  if (isDesign(model.id)) return <p>A design of your own has no weights.</p>;
  if (model.state === "unpublished") return <p>Its weights were never published.</p>;
  if (!can("models")) return <p>The lesson has its shapes, and no run of it.</p>;
  if (isShared.value) return <p>Its weights are not on this server.</p>;
  if (!model.gated) return <p>Its weights are not on this machine.</p>;
  return (
    <p>
      Its weights are gated. First accept the licence on{" "}
      <a href={`https://huggingface.co/${model.hub_id}`} target="_blank" rel="noreferrer">
        its Hugging Face page
      </a>, then run <code>hf auth login</code>.
    </p>
  );
}

/** Stands in for the tokens of a model that has no weights here. */
export function BlueprintOffer({ described }: { described: ModelSummary }) {
  const { id } = described;
  const model = summaryOf(id) ?? described;
  const relative = summaryOf(model.nearest) ?? readyModel.value;
  const needsOwner = model.gated && isShared.value;
  return (
    <div class="token-row">
      <div class="row-label">
        <h2>Blueprint</h2>
        <p>True sizes, no activations</p>
      </div>
      <div class="offer">
        {model.state === "downloading" && <DownloadProgress model={model} />}
        {model.state === "ready" && <p>The weights are here. Loading them.</p>}
        {model.state !== "downloading" && model.state !== "ready" && <Advice model={model} />}
        {lacksWeights(model) && !needsOwner && <RunButton model={model} label="Get the weights" />}
        {relative && relative.id !== id && (
          <RunButton model={relative} label={`Run ${relative.name} now`} primary />
        )}
      </div>
    </div>
  );
}
