import type { ModelSummary } from "../api/types.ts";
import { cancel, isShared } from "../selection/catalogue.ts";
import { formatDownload } from "../basics/numbers.ts";

export function DownloadProgress({ model: { id, name, progress } }: { model: ModelSummary }) {
  const { done = 0, total } = progress ?? {};
  return (
    <div class="download">
      <b>Downloading {name}</b>
      <progress aria-label={`Downloading ${name}`} value={total ? done / total : 0} />
      <span>
        {total ? `${formatDownload(done)} of ${formatDownload(total)}` : "asking the hub"}
      </span>
      {!isShared.value && (
        <button type="button" class="button small" onClick={() => cancel(id)}>Cancel</button>
      )}
    </div>
  );
}
