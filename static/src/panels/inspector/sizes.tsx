import type { ModelDescription, PartDescription } from "../../api/types.ts";
import type { Shown } from "../../state/shown.ts";
import {
  formatBytes,
  formatCount,
  formatFlops,
  formatPercent,
  formatShape,
} from "../../text/numbers.ts";
import { tensor } from "./data/sources.ts";
import { type Fact, Facts, Section } from "./section.tsx";

/** Any part's shape, weights and cost. */
export function PartSizes(
  { shown, part }: { shown: Shown; part: PartDescription },
) {
  const { run, position } = shown;
  const weights = part.weights.map((
    { name, shape },
  ): Fact => [name, formatShape(shape)]);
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
          ["Shape", formatShape(part.shape, run?.tokens.length)],
          ["Axes", part.axes.join(" × ").replaceAll("_", " ")],
          ...weights,
          ["Parameters", shared ? "shared" : formatCount(part.parameters)],
          ...work,
        ]}
      />
    </Section>
  );
}

export function BlockSizes({ model: { counts } }: { model: ModelDescription }) {
  const share = (parameters: number) => formatPercent(parameters / counts.block_parameters, 0);
  return (
    <Section name="block-sizes" title="One block" note="parameters">
      <Facts
        facts={[
          [
            `Attention (${share(counts.attention_parameters)})`,
            formatCount(counts.attention_parameters),
          ],
          [`MLP (${share(counts.mlp_parameters)})`, formatCount(counts.mlp_parameters)],
          ["In all", formatCount(counts.block_parameters)],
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
          ["KV cache at that length", formatBytes(counts.kv_cache_bytes_per_token * spec.context)],
        ]}
      />
    </Section>
  );
}
