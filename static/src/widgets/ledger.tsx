/** Signed rows that add up, each with a bar from a shared zero. */

import type { ComponentChildren } from "preact";
import { Icon } from "./controls/icon.tsx";
import { formatLogit } from "../basics/numbers.ts";
import { digits, signedDigits } from "../basics/digits.ts";

export interface Entry {
  label: ComponentChildren;
  /** The cells between the label and the bar. */
  operands?: ComponentChildren[];
  value: number;
  /** It stands for many, and picking it lists more of them. */
  rest?: boolean;
  selected?: boolean;
  onPick?: () => void;
  onPoint?: (pointed: boolean) => void;
}

export interface Heading {
  label: string;
  operands: ComponentChildren[];
}

interface Props {
  rows: (Entry | Heading)[];
  /** What the rows come to. */
  total: { label: ComponentChildren; value: number };
}

const isEntry = (row: Entry | Heading) => "value" in row;

function Bar({ value, least, most }: { value: number; least: number; most: number }) {
  const share = (length: number) => `${100 * length / (most - least) || 0}%`;
  const style = { left: share(Math.min(value, 0) - least), width: share(Math.abs(value)) };
  return (
    <span class="signed-bar" style={{ "--zero-at": share(-least) }}>
      {Number.isFinite(value) && <i data-negative={value < 0} style={style} />}
    </span>
  );
}

export function Ledger({ rows, total }: Props) {
  const values = rows.filter(isEntry).map(({ value }) => value).filter(Number.isFinite);
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  // Beside larger rows, an exponent would make a tiny one look large.
  const signed = (value: number) =>
    most - least > 0.01 && Math.abs(value) < 1 ? formatLogit(value, "+") : signedDigits(value);
  const columns = Math.max(0, ...rows.map(({ operands }) => operands?.length ?? 0));
  const span = (operands: unknown[] = []) => 1 + columns - operands.length;

  const heading = ({ label, operands }: Heading, key: number) => (
    <tr key={key} class="heading">
      <td colSpan={span(operands)}>{label}</td>
      {operands.map((operand, at) => <td key={at} class="operand">{operand}</td>)}
      <td />
      <td class="term">term</td>
    </tr>
  );

  function entry({ label, operands, value, rest, selected, onPick, onPoint }: Entry, key: number) {
    const [enter, leave] = [() => onPoint?.(true), () => onPoint?.(false)];
    return (
      <tr
        key={key}
        class={rest ? "ledger-row rest" : "ledger-row"}
        data-selected={selected}
        onPointerEnter={enter}
        onPointerLeave={leave}
        onFocusIn={enter}
        onFocusOut={leave}
      >
        <th scope="row" colSpan={span(operands)}>
          {onPick
            ? <button type="button" class="name" onClick={() => onPick()}>{label}</button>
            : <span class="name">{label}</span>}
        </th>
        {operands?.map((operand, at) => (
          <td key={at} class="operand">
            <div>{operand}</div>
          </td>
        ))}
        <td class="bar-cell">
          <Bar {...{ value, least, most }} />
        </td>
        <td class="term" title={value.toPrecision(7)}>
          {signed(value)}
          {onPick && <Icon name="down" />}
        </td>
      </tr>
    );
  }

  return (
    <div class="ledger">
      <table>
        <tbody>{rows.map((row, key) => isEntry(row) ? entry(row, key) : heading(row, key))}</tbody>
        <tfoot>
          <tr>
            <th scope="row" colSpan={columns + 2}>{total.label}</th>
            <td class="term" title={total.value.toPrecision(7)}>{digits(total.value)}</td>
          </tr>
        </tfoot>
      </table>
    </div>
  );
}
