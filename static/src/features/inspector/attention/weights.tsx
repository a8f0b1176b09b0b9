/** From the followed token's matches to its weights, with a column for each step that it takes. */

import type { Tensor } from "../../../api/npy.ts";
import type { Schemas } from "../../../api/types.ts";
import { row, sum, upTo } from "../../../basics/arrays.ts";
import { headColour } from "../../../basics/colour.ts";
import { TokenName } from "../../../widgets/controls/token_text.tsx";
import { traceHint } from "../../../widgets/needs.tsx";
import { formatCount } from "../../../basics/numbers.ts";
import { capitalised } from "../../../basics/visible.ts";
import { tracer } from "../../../selection/trace/starts.ts";
import { useLatest, useLoaded } from "../../../widgets/data/loaded.ts";
import { aboutRun, reading } from "../../../widgets/data/sources.ts";
import { decimals } from "../../../widgets/marks/cells.tsx";
import { Table, Traceable } from "../../../widgets/marks/table.tsx";
import { Measured } from "../../../widgets/section.tsx";
import { byHand, type Live, pairedKey, sized } from "../../../selection/inspector.ts";
import { positionsIn } from "../../../basics/stretch.ts";
import { inAttention, seen, strongestSeen } from "./keys.ts";

type Step = Schemas["Step"];

/** How many hidden keys are listed on each side of those that are seen. */
const MASKED = 2;

const HEADINGS: Record<Step["name"], string> = {
  product: "q·k",
  scale: "scaled",
  bias: "+ bias",
  cap: "capped",
  mask: "masked",
  score_edits: "edited",
  exp: "exp",
  softmax: "softmax",
  weight_edits: "edited",
};

const isEdit = ({ name }: Step) => name.endsWith("_edits");

function inWords({ mask }: Live, steps: Step[]): string {
  const amount = (own: Step["name"]) => steps.find(({ name }) => name === own)?.amount;
  const [scale, cap] = [amount("scale"), amount("cap")];
  return [
    scale
      ? `Dividing by ${Number(decimals(1 / scale, 2))} keeps the scores moderate.`
      : "This model does not divide by the root of the head width.",
    steps.some(({ name }) => name === "bias") &&
    "The head's learned bias for each key's distance is added.",
    cap && `The soft cap bends them to within ±${cap}.`,
    mask
      ? `The mask sets later tokens${
        mask.window ? `, and those before the window of ${mask.window},` : ""
      } to −∞.`
      : "No token is ruled out.",
    "Softmax raises e to each score less the largest (exp), and divides by the total of those.",
  ].filter(Boolean).join(" ");
}

/** An edit to another head or token leaves this row as it was, and gets no column. */
function columnsOf(steps: Step[], numbers: Tensor) {
  return steps.map((step, at) => ({ ...step, values: row(numbers, at) }))
    .filter((step, at, all) =>
      !isEdit(step) || step.values.some((value, key) => !Object.is(value, all[at - 1].values[key]))
    );
}

interface Props {
  shown: Live;
  paired: number;
}

function Working({ shown, paired, steps, numbers }: Props & { steps: Step[]; numbers: Tensor }) {
  const { model: { spec }, head, position, keys: tokens, mask } = shown;
  const [columns, { start, stop }] = [columnsOf(steps, numbers), seen(shown)];
  // The columns from this one on add up to something.
  const exp = columns.findIndex(({ name }) => name === "exp");
  const [powers, softmax, edited] = columns.slice(exp).map(({ values }) => values);
  const weights = edited ?? softmax;
  const hidden = [
    ...positionsIn({ start: Math.max(0, start - MASKED), stop: start }),
    ...positionsIn({ start: stop, stop: Math.min(tokens.length, stop + MASKED) }),
  ];
  // A cut thread stays listed.
  const sizes = softmax.map((weight, at) => Math.max(weight, Math.abs(weights[at])));
  const heaviest = strongestSeen(shown, sizes, byHand.value ? Infinity : sized(8, 12));
  const listed = [...new Set([...heaviest, paired, ...hidden])].sort((a, b) => a - b);
  const others = upTo(tokens.length).filter((at) => !listed.includes(at));

  function cell(column: number, key: number) {
    const value = columns[column].values[key];
    const text = decimals(value, column < exp ? 2 : 3);
    // The last score and the last weight are the run's own.
    const part = { [exp - 1]: "scores", [columns.length - 1]: "pattern" }[column];
    const trace = () => tracer(shown, inAttention(shown, part).name, head, position)(key);
    return (
      <td key={column} title={value.toPrecision(7) + (part ? traceHint() : "")}>
        {part ? <Traceable trace={trace}>{text}</Traceable> : text}
      </td>
    );
  }
  const added = (label: string, keys: number[]) => (
    <>
      <th scope="row" colSpan={1 + exp}>{label}</th>
      {columns.slice(exp).map(({ name, values }) => {
        const total = sum(keys.map((at) => values[at]));
        return <td key={name} title={total.toPrecision(7)}>{decimals(total, 3)}</td>;
      })}
    </>
  );
  return (
    <>
      <div class="table-frame">
        <Table
          name="steps-table softmax"
          columns={["key", ...columns.map(({ name }) => HEADINGS[name])]}
          data-crowded={columns.length > 5 || byHand.value}
          style={{ "--fill": headColour(head, spec.heads) }}
        >
          {listed.map((at) => (
            <tr key={at} data-selected={at === paired} style={{ "--weight": weights[at] }}>
              <th scope="row">
                <button
                  type="button"
                  title={`Position ${at}`}
                  onClick={() => (pairedKey.value = at)}
                >
                  {others.length > 0 && <code>{at}</code>}
                  <TokenName tokens={tokens} position={at} />
                </button>
              </th>
              {columns.map((_, column) =>
                cell(column, at)
              )}
            </tr>
          ))}
          {others.length > 0 && (
            <tr class="rest">{added(`${formatCount(others.length)} more`, others)}</tr>
          )}
          <tr class="total">{added("Total", upTo(tokens.length))}</tr>
        </Table>
      </div>
      <p class="footnote">
        For <TokenName tokens={tokens} position={paired} />: {decimals(powers[paired], 3)} ÷{" "}
        {decimals(sum(powers), 3)} = {decimals(softmax[paired], 3)}.
        {columns.slice(0, exp).some(isEdit) && " Softmax reads the scores as your edit left them."}
        {edited && " Your edit comes after softmax, and the weights are not shared out again."}
        {mask && hidden.length === 0 &&
          " Nothing comes after the last token: follow another to see the mask."}
      </p>
    </>
  );
}

export function Weights({ shown, paired }: Props) {
  const name = shown.pattern.name;
  const numbers = reading(shown, name, "steps", `${shown.head},${shown.position}`);
  const steps = aboutRun(shown, "steps/{name}", { name });
  const taken = useLatest(useLoaded({ steps }))?.steps;
  const verbs = taken?.map(({ name }) => name).filter((name) => !/product|exp|_edits/.test(name));
  return (
    <Measured
      name="weights"
      title={`2. ${capitalised(verbs?.join(", ") ?? "softmax")}`}
      note={verbs && verbs.length < 4 && "click a key"}
      lesson={taken && inWords(shown, taken)}
      sources={{ numbers, steps }}
      offers={[numbers]}
    >
      {(loaded) => <Working {...{ shown, paired, ...loaded }} />}
    </Measured>
  );
}
