import { fetchHealth } from "../api/client.ts";
import type { ModelDescription } from "../api/types.ts";
import { Icon } from "../controls/icon.tsx";
import { Slider } from "../controls/slider.tsx";
import { resource } from "../state/resource.ts";
import { explode, flat, resetView } from "../state/selection.ts";
import { shown } from "../state/shown.ts";
import { formatBytes, formatCount, formatFlops, formatPercent } from "../text/numbers.ts";

const health = resource(fetchHealth);

function Stats(
  { model: { name, spec, counts }, live }: { model: ModelDescription; live: boolean },
) {
  const perContext = formatFlops(counts.flops_per_context_token);
  return (
    <div class="stats">
      <p>
        <span>
          <b class="name">{name}</b>
        </span>
        <span>
          <b>{formatCount(counts.parameters)}</b> parameters
        </span>
        <span title="The width of the residual stream">
          d <b>{formatCount(spec.width)}</b>
        </span>
        <span>
          <b>{spec.blocks}</b> blocks
        </span>
        <span>
          <b>{spec.heads}</b> heads
        </span>
        <span title="The MLP's share of one block's parameters">
          MLP <b>{formatPercent(counts.mlp_share, 0)}</b>
        </span>
      </p>
      <p>
        <span title={`And ${perContext} more for each token that it attends to`}>
          <b>{formatFlops(counts.flops_per_token)}</b> per token
        </span>
        <span title={`As ${counts.number_type}`}>
          weights <b>{formatBytes(counts.weight_bytes)}</b>
        </span>
        <span>
          KV cache <b>{formatBytes(counts.kv_cache_bytes_per_token)}</b>{" "}
          per token ({counts.number_type})
        </span>
        {live && health.value && (
          <span title={health.value.device_reason ?? undefined}>{health.value.device_name}</span>
        )}
      </p>
    </div>
  );
}

export function Bar() {
  return (
    <footer class="bar">
      <p class="entry">
        <Icon name="up" /> Input enters at block 0
      </p>
      <button type="button" class="button small" onClick={() => (flat.value = !flat.value)}>
        {flat.value ? "3D" : "Flat"}
      </button>
      <Slider label="Explode" value={explode} max={1} />
      <button type="button" class="button small reset" title="Reset view" onClick={resetView}>
        <Icon name="reset" /> <span>Reset view</span>
      </button>
      {shown.value && <Stats model={shown.value.model} live={shown.value.run !== null} />}
    </footer>
  );
}
