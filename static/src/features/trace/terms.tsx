/** A cell's terms, with their real operands. */

import { isMasked, tokensOn } from "../../model/parts.ts";
import type { Schemas } from "../../api/types.ts";
import { NumberedToken } from "../../widgets/controls/token_text.tsx";
import type { Target } from "../../selection/edits/edit.ts";
import { can } from "../../api/backend.ts";
import { aboutRun } from "../../widgets/data/sources.ts";
import { Section } from "../../widgets/section.tsx";
import type { Live } from "../../selection/inspector.ts";
import { counted, formatCount } from "../../basics/numbers.ts";
import { type Cell, describe, keyAt, locate, subscripted } from "../../model/cells.ts";
import { operandDigits } from "../../basics/digits.ts";
import { type Entry, type Heading, Ledger } from "../../widgets/ledger.tsx";
import {
  canTrace,
  type Explanation,
  MOST_TERMS,
  pointedTerm,
  termCount,
} from "../../selection/trace/state.ts";
import { type Group, grouped, sign } from "./sums.ts";
import { axisName, nounOf, titleOf } from "../../model/roles/words.ts";

type Factor = Schemas["Factor"];

interface Props {
  shown: Live;
  explanation: Explanation;
  onPick: (operand: Cell) => void;
}

const cellOf = ({ name, index }: Factor) => index && { name, index };

function Operand(
  { factor, noun, onPick }: { factor: Factor; noun: string; onPick: Props["onPick"] },
) {
  const [cell, value] = [cellOf(factor), factor.value];
  const exact = `${cell ? subscripted(cell) : factor.name} = ${value.toPrecision(7)}`;
  const text = operandDigits(value);
  if (!cell || !canTrace(cell)) return <span title={exact}>{text}</span>;
  return (
    <button
      type="button"
      title={exact}
      aria-label={`${noun} ${text}`}
      onClick={() => onPick(cell)}
    >
      {text}
    </button>
  );
}

function rowsOf({ factors, terms }: Group, { shown, explanation, onPick }: Props) {
  const { model, run } = shown;
  const point = (factor: Factor) => factor.index ? locate(model, run, cellOf(factor)!)! : {};
  const summed = (axis: string) => !explanation.axes.includes(axis);
  const varies = (factor: Factor) => terms.length > 1 && Object.keys(point(factor)).some(summed);
  const naming = Math.max(0, factors.findIndex(varies));
  const own = Object.keys(point(factors[naming]));
  const lone = terms.length === 1;
  // A row is named for its place in the sum, or else for its operand's own channel.
  const axes = lone ? own.slice(-1) : own.filter(summed);
  const product = factors.length > 1;

  function label(first: Factor) {
    if (lone && !product) {
      return first.name in run.tensors ? titleOf(model, first.name) : nounOf(model, first);
    }
    const at = point(first);
    const key = keyAt(at);
    const number = (axis: string) => axis === "choice" ? first.expert : at[axis];
    if (key === undefined) return axes.map(number).join(", ");
    const tokens = tokensOn(run, describe(model, run, first.name)!.part, own.at(-1)!);
    return <NumberedToken tokens={tokens} position={key} />;
  }

  const entries = terms.map(({ factors, value, count, place }): Entry => {
    const common = {
      value,
      selected: pointedTerm.value === place,
      onPoint: (pointed: boolean) => (pointedTerm.value = pointed ? place : null),
    };
    if (!factors.length) {
      const more = () => (termCount.value = Math.min(4 * termCount.value, MOST_TERMS));
      const label = `the other ${counted(count, "term")}`;
      return {
        ...common,
        label,
        rest: true,
        onPick: termCount.value < MOST_TERMS && can("trace") ? more : undefined,
      };
    }
    const first = cellOf(factors[0]);
    return {
      ...common,
      label: label(factors[naming]),
      onPick: first && canTrace(first) ? () => onPick(first) : undefined,
      operands: product
        ? factors.map((factor, at) => (
          <>
            {at > 0 && <small>{sign(factor)}</small>}
            <Operand {...{ factor, onPick }} noun={nounOf(model, factor)} />
          </>
        ))
        : [],
    };
  });
  const named = axes.map((axis) => axis === "choice" ? "expert" : axisName(axis)).join(", ");
  const heading: Heading = {
    label: axes.length + factors.length > 3 ? named.replace("channel", "ch.") : named,
    operands: product ? factors.map((factor) => nounOf(model, factor)) : [],
  };
  return lone && !product ? entries : [heading, ...entries];
}

/** The unit, expert, thread or head that a cell belongs to. */
function targetsAt({ model, run }: Live, cell: Explanation): Target[] {
  const [{ part }, at] = [describe(model, run, cell.name)!, locate(model, run, cell)!];
  const [{ stack, block, sublayer }, { token, head }, key] = [part, at, keyAt(at)];
  const unit = at.unit ?? at.dense_unit;
  if (block === null) return [];
  const expert = cell.expert ?? at.expert;
  const found = {
    unit: unit >= 0 && expert === undefined,
    expert: expert >= 0,
    thread: key !== undefined && !isMasked(part.mask, token, at.key),
    head: head >= 0,
  };
  return (["unit", "expert", "thread", "head"] as const).filter((kind) => found[kind])
    .map((kind) => ({ kind, stack, block, sublayer, head, unit, expert, query: token, key }));
}

export function Terms(props: Props) {
  const { shown, explanation: { name, index, terms, total } } = props;
  const groups = grouped(terms);
  const cut = groups.find((group) => group.terms.some(({ count }) => count > 1));
  const all = cut?.terms.reduce((sum, { count }) => sum + count, 0);
  const source = aboutRun(
    shown,
    "explain/{name}",
    { name, index: index.join(), terms: termCount.value },
    `run.explain("${name}", (${index.join(", ")}), terms=${termCount.value})`,
  );
  return (
    <Section
      name="terms"
      title={all ? `Largest of ${formatCount(all)} terms` : counted(terms.length, "term")}
      note={can("trace") && terms.some(({ sources }) => sources.length) && "click to trace"}
      offers={[source]}
      edits={targetsAt(shown, props.explanation)}
    >
      <Ledger
        rows={groups.flatMap((group) => rowsOf(group, props))}
        total={{ label: "Sum", value: total }}
      />
    </Section>
  );
}
