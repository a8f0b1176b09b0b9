/** One head's attention for the followed token, a step at a time. */

import { findPart, sharedHead } from "../../../model/parts.ts";
import { row, times } from "../../../basics/arrays.ts";
import { Followed, followed, TokenName } from "../../../widgets/controls/token_text.tsx";
import { headWeights, patternOf } from "../../../selection/shown.ts";
import { blockTracer, tracer } from "../../../selection/trace/starts.ts";
import { inAttention, reading, tensor } from "../../../widgets/data/sources.ts";
import { Barcodes } from "../../../widgets/marks/barcodes.tsx";
import { decimals } from "../../../widgets/marks/cells.tsx";
import { HeadRange, Range } from "../../../widgets/pickers.tsx";
import { Headline, Measured } from "../../../widgets/section.tsx";
import { byHand, type Live, pairedKey, type PanelProps } from "../../../selection/inspector.ts";
import { paired as pairedWith, seen, strongestSeen } from "./keys.ts";
import { Weights } from "./weights.tsx";

const MIXED = 5;

function Pair({ shown, paired }: { shown: Live; paired: number }) {
  const { model, stack, block, sublayer, head, position, keys: tokens } = shown;
  const { spec } = model;
  const [queried, keyed] = findPart(model, stack, block, `${sublayer}.scores`)!.reads;
  const group = spec.heads / spec.kv_heads;
  const first = sharedHead(spec, head) * group;
  const sharing = ` Heads ${first} to ${first + group - 1} share these keys and values.`;
  return (
    <Measured
      name="pair"
      title="1. Match a query with a key"
      note={spec.rotary ? "after the turn" : spec.head_norms && "after their norms"}
      lesson={`Multiply them channel by channel, and add up. The sum is large where their signs agree.${
        group > 1 ? sharing : ""
      }`}
      sources={{
        query: tensor(shown, queried, `${position},${head}`),
        key: tensor(shown, keyed, `${paired},${sharedHead(spec, head)}`),
        product: reading(shown, patternOf(shown), "steps", `${head},${position},0,${paired}`),
      }}
      controls={
        <>
          <HeadRange shown={shown} />
          <Range
            label="Key"
            value={paired}
            max={tokens.length - 1}
            onPick={(at) => (pairedKey.value = at)}
          >
            <Followed tokens={tokens} position={paired} />
          </Range>
        </>
      }
    >
      {({ query, key, product }) => {
        const products = times(query.values, key.values);
        return (
          <>
            <Barcodes
              cells={spec.head_width}
              rows={[
                {
                  label: (
                    <>
                      <b>q</b> {followed(shown)}
                    </>
                  ),
                  values: query.values,
                  onTrace: tracer(shown, queried, position, head),
                },
                {
                  label: (
                    <>
                      <b>k</b> <Followed tokens={tokens} position={paired} />
                    </>
                  ),
                  values: key.values,
                  onTrace: tracer(shown, keyed, paired, sharedHead(spec, head)),
                },
                { label: <b>q × k</b>, values: products },
              ]}
            />
            <Headline value={decimals(product.values[0], 2)}>
              is q·k, the sum of those {spec.head_width} products.
            </Headline>
          </>
        );
      }}
    </Measured>
  );
}

function Mix({ shown }: { shown: Live }) {
  const { model: { spec }, head, position, keys: tokens, sublayer } = shown;
  const [weights, { start, stop }] = [headWeights(shown), seen(shown)];
  const listed = strongestSeen(shown, weights, byHand.value ? Infinity : MIXED);
  return (
    <Measured
      name="mix"
      title="3. Mix the values"
      note="weight"
      lesson="Each token's value is multiplied by its weight. Their sum, z, is what this head hands to the output projection."
      sources={{
        z: inAttention(shown, "z", `${position},${head}`),
        values: inAttention(shown, "v", `:,${sharedHead(spec, head)}`),
        weights: inAttention(shown, "pattern", `${head},${position}`),
      }}
      results={["z"]}
    >
      {({ z, values }) => (
        <>
          <Barcodes
            cells={spec.head_width}
            rows={[
              ...listed.map((at) => ({
                label: (
                  <>
                    <b>v</b> <TokenName tokens={tokens} position={at} word />
                  </>
                ),
                values: row(values, at),
                onTrace: blockTracer(shown, `${sublayer}.v`, at, sharedHead(spec, head)),
                after: `× ${decimals(weights[at], 3)}`,
              })),
              {
                label: <b>= z</b>,
                values: z.values,
                selected: true,
                onTrace: blockTracer(shown, `${sublayer}.z`, position, head),
              },
            ]}
          />
          {stop - start > listed.length && (
            <p class="footnote">The {MIXED} heaviest are drawn. z has all {stop - start}.</p>
          )}
        </>
      )}
    </Measured>
  );
}

export function StepsPanel({ shown }: PanelProps) {
  return (
    <>
      <Pair shown={shown} paired={pairedWith(shown)} />
      <Weights shown={shown} paired={pairedWith(shown)} />
      <Mix shown={shown} />
    </>
  );
}
