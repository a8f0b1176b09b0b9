/** One head's attention for the followed token, a step at a time. */

import type { ComponentChildren } from "preact";
import { sharedHead } from "../../../model/parts.ts";
import { row, times } from "../../../basics/arrays.ts";
import { Followed, followed, TokenName } from "../../../widgets/controls/token_text.tsx";
import { headWeights } from "../../../selection/shown.ts";
import { tracer } from "../../../selection/trace/starts.ts";
import { reading, slice, tensor } from "../../../widgets/data/sources.ts";
import { Barcodes } from "../../../widgets/marks/barcodes.tsx";
import { decimals } from "../../../widgets/marks/cells.tsx";
import { HeadRange, Range } from "../../../widgets/pickers.tsx";
import { Headline, Measured } from "../../../widgets/section.tsx";
import { byHand, type Live, pairedKey, type PanelProps } from "../../../selection/inspector.ts";
import { inAttention, paired as pairedWith, seen, strongestSeen } from "./keys.ts";
import { Weights } from "./weights.tsx";

const MIXED = 5;

const lettered = (letter: string, token: ComponentChildren) => (
  <>
    <b>{letter}</b> {token}
  </>
);

function Pair({ shown, paired }: { shown: Live; paired: number }) {
  const { model: { spec }, pattern, head, position, keys: tokens } = shown;
  const [queried, keyed] = inAttention(shown, "scores").reads;
  const turned = shown.model.parts.some(({ name, role }) =>
    name === queried && role === "turned_query"
  );
  const group = spec.heads / spec.kv_heads;
  const first = sharedHead(shown.model, head) * group;
  const sharing = ` Heads ${first} to ${first + group - 1} share these keys and values.`;
  return (
    <Measured
      name="pair"
      title="1. Match a query with a key"
      note={turned ? "after the turn" : spec.head_norms && "after their norms"}
      lesson={`Multiply them channel by channel, and add up. The sum is large where their signs agree.${
        group > 1 ? sharing : ""
      }`}
      sources={{
        query: slice(shown, queried, position, head),
        key: slice(shown, keyed, paired, sharedHead(shown.model, head)),
        product: reading(shown, pattern.name, "steps", `${head},${position},0,${paired}`),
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
      {({ query, key, product }) => (
        <>
          <Barcodes
            cells={spec.head_width}
            rows={[
              { label: lettered("q", followed(shown)), ...query },
              { label: lettered("k", <Followed tokens={tokens} position={paired} />), ...key },
              { label: <b>q × k</b>, values: times(query.values, key.values) },
            ]}
          />
          <Headline value={decimals(product.values[0], 2)}>
            is q·k, the sum of those {spec.head_width} products.
          </Headline>
        </>
      )}
    </Measured>
  );
}

function Mix({ shown }: { shown: Live }) {
  const { model: { spec }, head, position, keys: tokens, pattern } = shown;
  const [value, shared] = [inAttention(shown, "value").name, sharedHead(shown.model, head)];
  const [weights, { start, stop }] = [headWeights(shown), seen(shown)];
  const listed = strongestSeen(shown, weights, byHand.value ? Infinity : MIXED);
  return (
    <Measured
      name="mix"
      title="3. Mix the values"
      note="weight"
      lesson="Each token's value is multiplied by its weight. Their sum, z, is what this head hands to the output projection."
      sources={{
        z: slice(shown, inAttention(shown, "mix").name, position, head),
        values: tensor(shown, value, `:,${shared}`),
        weights: slice(shown, pattern.name, head, position),
      }}
      results={["z"]}
    >
      {({ z, values }) => (
        <>
          <Barcodes
            cells={spec.head_width}
            rows={[
              ...listed.map((at) => ({
                label: lettered("v", <TokenName tokens={tokens} position={at} word />),
                values: row(values, at),
                onTrace: tracer(shown, value, at, shared),
                after: `× ${decimals(weights[at], 3)}`,
              })),
              { label: <b>= z</b>, ...z, selected: true },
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
