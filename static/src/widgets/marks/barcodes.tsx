import type { ComponentChildren } from "preact";
import { greatest, pool } from "../../basics/arrays.ts";
import { robustRange } from "../../basics/colour.ts";
import { formatCount } from "../../basics/numbers.ts";
import { byHand, sized } from "../../selection/inspector.ts";
import { RowLabel } from "./bar_row.tsx";
import { Legend, Mosaic } from "./mosaic.tsx";

interface Barcode {
  label: ComponentChildren;
  values: Float32Array;
  after?: ComponentChildren;
  selected?: boolean;
  /** With the place of the clicked value, if the click was on one. */
  onPick?: (place?: number) => void;
  onTrace?: (place: number) => void;
}

interface Props {
  rows: Barcode[];
  /** What one value is: a channel, a unit. */
  noun?: string;
  cells?: number;
  legend?: boolean;
}

/** Vectors of one length, one under another, on one colour scale. */
export function Barcodes({ rows, noun = "channel", cells = sized(64, 128), legend = true }: Props) {
  const size = rows[0].values.length;
  const places = rows.map(({ values }) => pool(values, cells));
  const pooled = rows.map(({ values }, at) => Float32Array.from(places[at], (own) => values[own]));
  // A typical row's range: the first token's can be a hundred times that.
  const range = byHand.value
    ? greatest(rows.map(({ values }) => greatest(values))) || 1
    : pooled.map(robustRange).sort((a, b) => a - b)[Math.floor(rows.length / 2)];
  const note = `${formatCount(size)} ${noun}s in ${cells} cells, each showing its largest.`;
  return (
    <>
      <ol class="barcodes">
        {rows.map(({ label, after, selected, onPick, onTrace }, at) => (
          <li key={at} data-selected={selected}>
            <RowLabel
              onPick={onPick && (() =>
                onPick())}
            >
              {label}
            </RowLabel>
            <Mosaic
              label={`${formatCount(size)} ${noun}s`}
              values={pooled[at]}
              range={range}
              height="var(--barcode)"
              name={(cell) =>
                `${noun} ${places[at][cell]}`}
              onPick={onPick && ((cell) => onPick(places[at][cell]))}
              onTrace={onTrace && ((cell) => onTrace(places[at][cell]))}
            />
            <span class="value">{after}</span>
          </li>
        ))}
      </ol>
      {legend && <Legend range={range} note={size > cells ? note : undefined} />}
    </>
  );
}
