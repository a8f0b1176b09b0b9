import { parametersOf, stepOf, windowsOf } from "../../model/parts.ts";
import type { ModelDescription, PartDescription } from "../../api/types.ts";
import type { PanelProps } from "../../selection/inspector.ts";
import type { Shown } from "../../selection/shown.ts";
import {
  formatBytes,
  formatCount,
  formatFlops,
  formatPercent,
  formatShape,
} from "../../basics/numbers.ts";
import { tensor } from "../../widgets/data/sources.ts";
import { type Fact, Facts, Section } from "../../widgets/section.tsx";
import { writes } from "../../model/task.ts";

/** With no run, T stands for the tokens, and S for the source's. */
const shapeOf = ({ shape, axes, on_source }: PartDescription) =>
  shape.map((size, at) => size ? formatCount(size) : on_source || axes[at] === "source" ? "S" : "T")
    .join("×");

/** Any part's shape, weights and cost. */
export function PartSizes({ shown, part }: PanelProps<Shown>) {
  const { run, position } = shown;
  const weights = part.weights.map(({ name, shape }): Fact => [name, formatShape(shape)]);
  const work: Fact[] = part.flops ? [["Matrix products per token", formatFlops(part.flops)]] : [];
  const shared = weights.length > 0 && part.parameters === 0;
  // Every position's logits would be hundreds of megabytes.
  const index = part.axes.includes("vocabulary") ? `${position}` : undefined;
  return (
    <Section
      name="part-sizes"
      title="Sizes"
      note={<code>{part.name}</code>}
      offers={run ? [tensor({ ...shown, run }, part.name, index)] : undefined}
    >
      <Facts
        facts={[
          ["Shape", run ? formatShape(run.tensors[part.name]) : shapeOf(part)],
          ["Axes", part.axes.join(" × ").replaceAll("_", " ")],
          ...weights,
          ["Parameters", shared ? "shared" : formatCount(part.parameters)],
          ...work,
        ]}
      />
    </Section>
  );
}

/** These steps stand around a sub-layer, and their parameters count for the block alone. */
const AROUND = ["norm", "sum_norm", "output_norm"];

export function BlockSizes({ shown: { model, stack, block, tower } }: { shown: Shown }) {
  const parts = model.parts.filter((part) => part.stack === stack && part.block === block);
  const inner = parts.filter((part) => !AROUND.includes(stepOf(model, part).role));
  const whole = parametersOf(parts);
  const shares = tower.sublayers.map(({ name, title }): Fact => {
    const own = parametersOf(inner.filter(({ sublayer }) => sublayer === name));
    return [`${title} (${formatPercent(own / whole, 0)})`, formatCount(own)];
  });
  return (
    <Section name="block-sizes" title={`One ${stack ?? ""} block`} note="parameters">
      <Facts facts={[...shares, ["In all", formatCount(whole)]]} />
    </Section>
  );
}

export function ModelSizes({ model }: { model: ModelDescription }) {
  const { name, sizes, counts } = model;
  const cache: Fact = [
    `KV cache at that length${windowsOf(model).some(Boolean) ? ", within its windows" : ""}`,
    formatBytes(counts.kv_cache_bytes),
  ];
  return (
    <Section name="model-sizes" title={name} note={`sizes as ${counts.number_type}`}>
      <Facts
        facts={[
          ["Parameters", formatCount(counts.parameters)],
          ...sizes.expert
            ? [["Active for each token", formatCount(counts.active_parameters)] as Fact]
            : [],
          ["Weights", formatBytes(counts.weight_bytes)],
          [sizes.expert ? "MLP units per expert" : "MLP units per block", formatCount(sizes.unit)],
          ["Vocabulary", formatCount(sizes.vocabulary)],
          ["Longest context", formatCount(counts.context_length)],
          ...writes(model) ? [cache] : [],
        ]}
      />
    </Section>
  );
}
