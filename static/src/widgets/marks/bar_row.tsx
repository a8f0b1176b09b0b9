import type { ComponentChildren } from "preact";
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

export function BarRow({ label, share, value, title, signed, selected, ...props }: Props) {
  const { kind = "weak", onPick, onTrace, actions } = props;
  const fill = signed === undefined ? undefined : `var(--${signed < 0 ? "negative" : "positive"})`;
  return (
    <li class={`bar-row ${kind}`} title={title} data-selected={selected} style={{ "--fill": fill }}>
      {onPick
        ? (
          <button type="button" class="label" aria-pressed={selected} onClick={onPick}>
            {label}
          </button>
        )
        : <span class="label">{label}</span>}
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

/** Tokens of the vocabulary, with bars on a scale that ends at `reach`. */
export function ScoredRows({ rows, reach }: { rows: Schemas["Scored"][]; reach: number }) {
  return (
    <ol class="bar-rows">
      {rows.map(({ id, text, score }) => (
        <BarRow
          key={id}
          label={<TokenText text={text} />}
          share={Math.abs(score) / reach}
          value={formatLogit(score)}
          title={`Id ${id}: ${formatValue(score)}`}
          signed={score}
        />
      ))}
    </ol>
  );
}
