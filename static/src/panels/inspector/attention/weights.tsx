/** From the followed token's matches to its weights, with a column for each step that it takes. */

import { findPart, sharedHead } from "../../../api/parts.ts";
import { row, sum, times } from "../../../arrays.ts";
import { headColour } from "../../../colour.ts";
import { TokenName } from "../../../controls/token_text.tsx";
import { traceHint } from "../../../lesson/engine_only.tsx";
import { headWeights } from "../../../state/shown.ts";
import { counted } from "../../../text/numbers.ts";
import { capitalised } from "../../../text/visible.ts";
import { blockTracer } from "../../../trace/starts.ts";
import { inAttention, tensor } from "../data/sources.ts";
import { decimals } from "../marks/cells.tsx";
import { Table, Traceable } from "../marks/table.tsx";
import { Measured } from "../section.tsx";
import { byHand, type Live, pairedKey, sized } from "../state.ts";
import { positionsIn } from "../stretch.ts";
import { seen, strongestSeen } from "./keys.ts";

/** How many hidden keys are listed on each side of those that are seen. */
const MASKED = 2;

/** The parts that the scores read: the queries, the keys, and any bias. */
export const scored = ({ model, stack, block, sublayer }: Live) =>
  findPart(model, stack, block, `${sublayer}.scores`)!.reads;

export function operands(shown: Live) {
  const [{ model: { spec }, position, head }, [queries, keys]] = [shown, scored(shown)];
  return {
    query: tensor(shown, queries, `${position},${head}`),
    keys: tensor(shown, keys, `:,${sharedHead(spec, head)}`),
  };
}

interface Step {
  verb: string;
  column: string;
  lesson: string;
  apply(score: number, bias: number): number;
}

function stepsOf(shown: Live): Step[] {
  const { model: { spec }, block, mask } = shown;
  const divisor = (spec.scale_scores ? Math.sqrt(spec.score_width ?? spec.head_width) : 1) *
    (spec.scale_by_depth ? block + 1 : 1);
  const cap = spec.score_cap;
  const steps: (Step | false)[] = [
    divisor !== 1 && {
      verb: "scale",
      column: "scaled",
      lesson: `Dividing by ${Number(decimals(divisor, 2))} keeps the scores moderate.`,
      apply: (score) => score / divisor,
    },
    scored(shown).length > 2 && {
      verb: "bias",
      column: "+ bias",
      lesson: "The head's learned bias for each key's distance is added.",
      apply: (score, bias) => score + bias,
    },
    !!cap && {
      verb: "cap",
      column: "capped",
      lesson: `The soft cap bends them to within ±${cap}.`,
      apply: (score) => cap * Math.tanh(score / cap),
    },
    !!mask && {
      verb: "mask",
      column: "masked",
      lesson: `The mask sets later tokens${
        mask.window ? `, and those before the window of ${mask.window},` : ""
      } to −∞.`,
      apply: (score) => score,
    },
  ];
  return steps.filter((step) => step !== false);
}

export function Weights({ shown, paired }: { shown: Live; paired: number }) {
  const { model: { spec }, head, position, keys: tokens, sublayer, mask } = shown;
  const [weights, steps, { start, stop }] = [headWeights(shown), stepsOf(shown), seen(shown)];
  const hidden = [
    ...positionsIn({ start: Math.max(0, start - MASKED), stop: start }),
    ...positionsIn({ start: stop, stop: Math.min(tokens.length, stop + MASKED) }),
  ];
  const heaviest = strongestSeen(shown, weights, byHand.value ? Infinity : sized(8, 12));
  const listed = [...new Set([...heaviest, paired, ...hidden])].sort((a, b) => a - b);
  const rest = sum(weights) - sum(Float32Array.from(listed, (at) => weights[at]));
  const [, , bias] = scored(shown);
  const traced = (name: string, key: number, value: number, places: number) => (
    <td title={`${value.toPrecision(7)}${traceHint()}`}>
      <Traceable
        trace={() =>
          blockTracer(shown, `${sublayer}.${name}`, head, position)(key)}
      >
        {decimals(value, places)}
      </Traceable>
    </td>
  );
  const verbs = [...steps.map(({ verb }) => verb), "softmax"].join(", ");
  return (
    <Measured
      name="weights"
      title={`2. ${capitalised(verbs)}`}
      note={steps.length < 3 && "click a key"}
      lesson={[
        ...spec.scale_scores ? [] : ["This model does not divide by the root of the head width."],
        ...steps.map(({ lesson }) => lesson),
        ...mask ? [] : ["Nothing is masked."],
        "Softmax raises e to each score and divides by the total, so the weights sum to 1.",
      ].join(" ")}
      sources={{
        scores: inAttention(shown, "scores", `${head},${position}`),
        ...operands(shown),
        ...bias ? { biases: tensor(shown, bias, `${head},${position}`) } : {},
      }}
    >
      {({ scores, query, keys, biases }) => (
        <>
          <Table
            name="steps-table softmax"
            columns={[
              "key",
              "q·k",
              ...steps.map(({ column }) => column),
              "softmax",
            ]}
            data-crowded={steps.length > 2 || byHand.value}
            style={{ "--fill": headColour(head, spec.heads) }}
          >
            {listed.map((at) => {
              const working = [sum(times(query.values, row(keys, at)))];
              for (const { apply } of steps) {
                working.push(apply(working.at(-1)!, biases?.values[at] ?? 0));
              }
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
                  {/* The last step's result is the run's own score. */}
                  {working.slice(0, -1).map((value, column) => (
                    <td key={column} title={value.toPrecision(7)}>{decimals(value, 2)}</td>
                  ))}
                  {traced("scores", at, scores.values[at], 2)}
                  {traced("pattern", at, weights[at], 3)}
                </tr>
              );
            })}
          </Table>
          <p class="footnote">
            {listed.length < tokens.length &&
              `Not listed: ${counted(tokens.length - listed.length, "key")}, with ${
                Math.max(0, rest).toFixed(3)
              } in all. `}
            {mask && hidden.length === 0 &&
              "Nothing comes after the last token: follow another to see the mask."}
          </p>
        </>
      )}
    </Measured>
  );
}
