/** The model's main figures on one line, and the rest behind it. */

import { fetchHealth } from "../api/client.ts";
import { hasEncoder, sourceOf, towerOf, windowsOf } from "../model/parts.ts";
import type { ModelDescription } from "../api/types.ts";
import { Menu } from "../widgets/controls/menu.tsx";
import { can } from "../api/backend.ts";
import { resource } from "../selection/resource.ts";
import { formatBytes, formatCount, formatFlops, formatPercent } from "../basics/numbers.ts";
import { isBare, writes } from "../model/task.ts";

const health = resource(fetchHealth);

const isSparse = ({ counts }: ModelDescription) => counts.active_parameters < counts.parameters;

function Details({ model }: { model: ModelDescription }) {
  const { name, note, sizes, counts } = model;
  const [two, bare] = [hasEncoder(model), isBare(model)];
  const token = two ? "target token" : "token";
  const window = windowsOf(model).find(Boolean);
  const rows = {
    "Parameters": formatCount(counts.parameters),
    "Active for each token": isSparse(model) && formatCount(counts.active_parameters),
    "Width of the stream, d": formatCount(sizes.channel),
    "Encoder blocks": two && formatCount(sourceOf(model)!.blocks),
    [two ? "Decoder blocks" : "Blocks"]: formatCount(towerOf(model).blocks),
    "Heads, and key/value heads": `${sizes.head}, ${sizes.kv_head}`,
    "Vocabulary": !bare && formatCount(sizes.vocabulary),
    [bare ? "Rows of x" : "Context"]: formatCount(counts.context_length),
    "Sliding window": window && formatCount(window),
    [`The MLP's share of a ${two ? "decoder " : ""}block`]: formatPercent(counts.mlp_share, 0),
    "Work per source token": two && formatFlops(counts.flops_per_source_token),
    [`Work per ${token}`]: formatFlops(counts.flops_per_token),
    "And per token attended to": formatFlops(counts.flops_per_context_token),
    [`Weights (${counts.number_type})`]: formatBytes(counts.weight_bytes),
    [`KV cache per ${token} (${counts.number_type})`]: writes(model) &&
      formatBytes(counts.kv_cache_bytes_per_token),
    [can("run") ? "This server computes with" : "Computed with"]: health.value?.device_name,
  };
  return (
    <>
      <h2>{name}</h2>
      {note && <p>{note}</p>}
      <dl>
        {Object.entries(rows).filter(([, value]) => value).map(([term, value]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {health.value?.device_reason && <p>{health.value.device_reason}</p>}
    </>
  );
}

export function Stats({ model }: { model: ModelDescription }) {
  const { name, family, note, sizes, counts } = model;
  const { blocks } = towerOf(model);
  const borrowed = family !== "Other" && !isSparse(model) && !name.includes(family);
  const type = counts.number_type.replace("float", "fp");
  const figures = [
    ["", name, borrowed ? ` (${family} architecture)` : ""],
    ["", formatCount(counts.parameters), " parameters"],
    ...isSparse(model) ? [["", formatCount(counts.active_parameters), " active"]] : [],
    ...hasEncoder(model) ? [["", `${sourceOf(model)!.blocks} + ${blocks}`, " blocks"]] : [],
    ...writes(model)
      ? [["KV cache ", formatBytes(counts.kv_cache_bytes_per_token), ` per token (${type})`]]
      : [],
    ["d ", formatCount(sizes.channel), ""],
    ...hasEncoder(model) ? [] : [["", blocks, blocks === 1 ? " block" : " blocks"]],
    ["", sizes.head, " heads"],
  ];
  const line = figures.map(([before, figure, after], at) => (
    <span key={at}>
      {before}
      <b>{figure}</b>
      {after}
    </span>
  ));
  return (
    <Menu name="details" look="stats" title={note ?? "More figures"} face={line}>
      <Details model={model} />
    </Menu>
  );
}
