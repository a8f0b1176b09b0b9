import { blockParameters } from "../../model/parts.ts";
import type { ModelDescription, PartDescription } from "../../api/types.ts";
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

/** With no run, T stands for the tokens, and S for the source's. */
const shapeOf = ({ shape, axes, on_source }: PartDescription) =>
  shape.map((size, at) => size ? formatCount(size) : on_source || axes[at] === "source" ? "S" : "T")
    .join("×");

/** Any part's shape, weights and cost. */
export function PartSizes(
  { shown, part }: { shown: Shown; part: PartDescription },
) {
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

export function BlockSizes({ shown: { model, stack } }: { shown: Shown }) {
  const [{ counts }, whole] = [model, blockParameters(model, stack)];
  const share = (name: string, parameters: number): Fact => [
    `${name} (${formatPercent(parameters / whole, 0)})`,
    formatCount(parameters),
  ];
  return (
    <Section name="block-sizes" title={`One ${stack ?? ""} block`} note="parameters">
      <Facts
        facts={[
          share("Attention", counts.attention_parameters),
          ...stack === "decoder"
            ? [share("Cross-attention", counts.cross_attention_parameters)]
            : [],
          share("MLP", counts.mlp_parameters),
          ["In all", formatCount(whole)],
        ]}
      />
    </Section>
  );
}

export function ModelSizes({ model: { name, spec, counts } }: { model: ModelDescription }) {
  return (
    <Section name="model-sizes" title={name} note={`sizes as ${counts.number_type}`}>
      <Facts
        facts={[
          ["Parameters", formatCount(counts.parameters)],
          ["Weights", formatBytes(counts.weight_bytes)],
          ["MLP units per block", formatCount(spec.units)],
          ["Vocabulary", formatCount(spec.vocabulary)],
          ["Longest context", formatCount(spec.context)],
          [
            spec.windows?.some(Boolean)
              ? "KV cache at that length, if all is kept"
              : "KV cache at that length",
            formatBytes(counts.kv_cache_bytes_per_token * spec.context),
          ],
        ]}
      />
    </Section>
  );
}
