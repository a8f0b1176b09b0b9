/** One head's attention for the followed token, a step at a time. */

import { headColour } from "../../../colour.ts";
import { TokenName } from "../../../controls/token_text.tsx";
import { within } from "../../../state/choose.ts";
import { headWeights } from "../../../state/shown.ts";
import { counted, formatValue } from "../../../text/numbers.ts";
import { blockTracer } from "../../../trace/starts.ts";
import { inBlock } from "../data/sources.ts";
import { Barcodes } from "../marks/barcodes.tsx";
import { followed, HeadRange, Range } from "../pickers.tsx";
import { Headline, Measured } from "../section.tsx";
import { type Live, pairedKey, type PanelProps, sized } from "../state.ts";
import { each } from "../stretch.ts";
import { strongest } from "../strongest.ts";
import { row, sum, times } from "../vectors.ts";
import { sharedHead } from "./sharing.ts";

const MIXED = 5;
const MASKED = 2;

const twoPlaces = (value: number) =>
  Number.isFinite(value) ? value.toFixed(2).replace("-", "−") : formatValue(value);

/** The queries and keys that the scores read: after the rotary turn, where there is one. */
const matched = ({ model }: Live, side: "q" | "k") =>
  `attn.${model.spec.rotary ? "rot_" : ""}${side}`;

function operands(shown: Live) {
  const { model: { spec }, position, head } = shown;
  return {
    query: inBlock(shown, matched(shown, "q"), `${position},${head}`),
    keys: inBlock(shown, matched(shown, "k"), `:,${sharedHead(spec, head)}`),
  };
}

function Pair({ shown, paired }: { shown: Live; paired: number }) {
  const { model: { spec }, head, position, run: { tokens } } = shown;
  const group = spec.heads / spec.kv_heads;
  const first = sharedHead(spec, head) * group;
  const sharing = ` Heads ${first} to ${first + group - 1} share these keys and values.`;
  return (
    <Measured
      name="pair"
      title="1. Match a query with a key"
      note={spec.rotary && "after the turn"}
      lesson={`Multiply them channel by channel, and add up. The sum is large where their signs agree.${
        group > 1 ? sharing : ""
      }`}
      sources={operands(shown)}
      controls={
        <>
          <HeadRange shown={shown} />
          <Range
            label="Key"
            value={paired}
            max={tokens.length - 1}
            onPick={(at) => (pairedKey.value = at)}
          >
            {followed(shown, paired)}
          </Range>
        </>
      }
    >
      {({ query, keys }) => {
        const products = times(query.values, row(keys, paired));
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
                  onTrace: blockTracer(shown, matched(shown, "q"), position, head),
                },
                {
                  label: (
                    <>
                      <b>k</b> {followed(shown, paired)}
                    </>
                  ),
                  values: row(keys, paired),
                  onTrace: blockTracer(shown, matched(shown, "k"), paired, sharedHead(spec, head)),
                },
                { label: <b>q × k</b>, values: products },
              ]}
            />
            <Headline value={twoPlaces(sum(products))}>
              is q·k, the sum of those {spec.head_width} products.
            </Headline>
          </>
        );
      }}
    </Measured>
  );
}

function Weights({ shown, paired }: { shown: Live; paired: number }) {
  const { model: { spec }, block, head, position, run: { tokens } } = shown;
  const weights = headWeights(shown);
  const divisor = (spec.scale_scores ? Math.sqrt(spec.head_width) : 1) *
    (spec.scale_by_depth ? block + 1 : 1);
  const later = each({ start: position + 1, stop: Math.min(tokens.length, position + 1 + MASKED) });
  const seen = strongest(weights.subarray(0, position + 1), sized(8, 12));
  const listed = [...new Set([...seen, paired, ...later])].sort((a, b) => a - b);
  const rest = sum(weights) - sum(Float32Array.from(listed, (at) => weights[at]));
  const traced = (name: string, key: number, value: number, text: string) => (
    <td title={`${value.toPrecision(7)}. Click to trace it`}>
      <button
        type="button"
        class="traces"
        onClick={() =>
          blockTracer(shown, `attn.${name}`, head, position)(key)}
      >
        {text}
      </button>
    </td>
  );
  return (
    <Measured
      name="weights"
      title="2. Scale, mask, softmax"
      note="click a key"
      lesson={`Dividing by ${
        Number(divisor.toFixed(2))
      } keeps the scores moderate. The mask sets later tokens to −∞. Softmax raises e to each score and divides by the total, so the weights sum to 1.`}
      sources={{
        scores: inBlock(shown, "attn.scores", `${head},${position}`),
        ...operands(shown),
      }}
    >
      {({ scores, query, keys }) => (
        <>
          <table class="steps-table" style={{ "--fill": headColour(head, spec.heads) }}>
            <thead>
              <tr>
                {["key", "q·k", "scaled", "masked", "softmax"].map((name) => (
                  <th key={name} scope="col">{name}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {listed.map((at) => {
                const product = sum(times(query.values, row(keys, at)));
                return (
                  <tr key={at} data-selected={at === paired} style={{ "--weight": weights[at] }}>
                    <th scope="row">
                      <button
                        type="button"
                        title={`Position ${at}`}
                        onClick={() => (pairedKey.value = at)}
                      >
                        {listed.length < tokens.length && <code>{at}</code>}
                        <TokenName tokens={tokens} position={at} />
                      </button>
                    </th>
                    {[product, product / divisor].map((value, column) => (
                      <td key={column} title={value.toPrecision(7)}>{twoPlaces(value)}</td>
                    ))}
                    {traced("scores", at, scores.values[at], twoPlaces(scores.values[at]))}
                    {traced("pattern", at, weights[at], weights[at].toFixed(3))}
                  </tr>
                );
              })}
            </tbody>
          </table>
          <p class="footnote">
            {listed.length < tokens.length &&
              `Not listed: ${counted(tokens.length - listed.length, "key")}, with ${
                Math.max(0, rest).toFixed(3)
              } in all. `}
            {later.length === 0 &&
              "Nothing comes after the last token: follow another to see the mask."}
          </p>
        </>
      )}
    </Measured>
  );
}

function Mix({ shown }: { shown: Live }) {
  const { model: { spec }, head, position, run: { tokens } } = shown;
  const weights = headWeights(shown).subarray(0, position + 1);
  const listed = strongest(weights, MIXED);
  return (
    <Measured
      name="mix"
      title="3. Mix the values"
      note="weight"
      lesson="Each token's value is multiplied by its weight. Their sum, z, is what this head hands to the output projection."
      sources={{
        z: inBlock(shown, "attn.z", `${position},${head}`),
        values: inBlock(shown, "attn.v", `:,${sharedHead(spec, head)}`),
      }}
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
                onTrace: blockTracer(shown, "attn.v", at, sharedHead(spec, head)),
                after: `× ${weights[at].toFixed(3)}`,
              })),
              {
                label: <b>= z</b>,
                values: z.values,
                selected: true,
                onTrace: blockTracer(shown, "attn.z", position, head),
              },
            ]}
          />
          {weights.length > MIXED && (
            <p class="footnote">The {MIXED} heaviest are drawn. z has all {weights.length}.</p>
          )}
        </>
      )}
    </Measured>
  );
}

export function StepsPanel({ shown }: PanelProps) {
  const { position, run: { tokens } } = shown;
  // The first token's weight is mostly parking, so another makes the better example.
  const [likeliest = -1] = strongest(headWeights(shown).subarray(1, position + 1), 1);
  const paired = within(pairedKey.value ?? likeliest + 1, tokens.length);
  return (
    <>
      <Pair shown={shown} paired={paired} />
      <Weights shown={shown} paired={paired} />
      <Mix shown={shown} />
    </>
  );
}
