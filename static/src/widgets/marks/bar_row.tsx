import type { ComponentChildren, Ref, RenderableProps } from "preact";
import type { Schemas } from "../../api/types.ts";
import { Meter } from "../controls/meter.tsx";
import { TokenText } from "../controls/token_text.tsx";
import { can } from "../../api/backend.ts";
import { formatLogit, formatValue } from "../../basics/numbers.ts";

interface Props {
  label: ComponentChildren;
  /** The bar's length, from 0 to 1. */
  share: number;
  value: string;
  /** The exact value. */
  title: string;
  kind?: "strong" | "weak" | "rest";
  /** Colours the bar by this number's sign. */
  signed?: number;
  selected?: boolean;
  onPick?: () => void;
  /** Makes the value a button. */
  onTrace?: () => void;
  /** Shown while the row has the pointer or the focus. */
  actions?: ComponentChildren;
}

/** Starts a row, and is a button where the row can be picked. */
export function RowLabel(
  { onPick, selected, children }: RenderableProps<Pick<Props, "onPick" | "selected">>,
) {
  if (!onPick) return <span class="label">{children}</span>;
  return (
    <button type="button" class="label" aria-pressed={selected} onClick={onPick}>{children}</button>
  );
}

export function BarRow({ label, share, value, title, signed, selected, ...props }: Props) {
  const { kind = "weak", onPick, onTrace, actions } = props;
  const fill = signed === undefined ? undefined : `var(--${signed < 0 ? "negative" : "positive"})`;
  return (
    <li class={`bar-row ${kind}`} title={title} data-selected={selected} style={{ "--fill": fill }}>
      <RowLabel {...{ onPick, selected }}>{label}</RowLabel>
      <Meter share={share || 0} />
      {actions && <div class="row-actions">{actions}</div>}
      {onTrace && can("trace")
        ? (
          <button
            type="button"
            class="value traces"
            title="Trace this number"
            onClick={() => onTrace()}
          >
            {value}
          </button>
        )
        : <span class="value">{value}</span>}
    </li>
  );
}

interface BarsProps {
  /** A row's title is its exact value, unless it has another. */
  rows: (Omit<Props, "share" | "value" | "title" | "signed"> & { value: number; title?: string })[];
  format(value: number): string;
  /** Where the scale ends. Left out, at the largest of either sign. */
  reach?: number;
  signed?: boolean;
  fill?: string;
  list?: Ref<HTMLOListElement>;
}

/** Numbers on one scale. */
export function Bars({ rows, format, signed, fill, list, ...scale }: BarsProps) {
  const reach = scale.reach ?? Math.max(...rows.map(({ value }) => Math.abs(value)));
  return (
    <ol ref={list} class="bar-rows" style={{ "--fill": fill }}>
      {rows.map(({ value, title = value.toPrecision(7), ...row }, at) => (
        <BarRow
          key={at}
          {...{ title, ...row }}
          share={Math.abs(value) / reach}
          value={format(value)}
          signed={signed ? value : undefined}
        />
      ))}
    </ol>
  );
}

/** Tokens of the vocabulary. */
export function ScoredRows({ rows, reach }: { rows: Schemas["Scored"][]; reach?: number }) {
  const bars = rows.map(({ id, text, score }) => ({
    label: <TokenText text={text} />,
    value: score,
    title: `Id ${id}: ${formatValue(score)}`,
  }));
  return <Bars rows={bars} format={formatLogit} reach={reach} signed />;
}
