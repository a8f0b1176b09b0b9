/** Numbers printed in their cells, for a model that is small enough to check by hand. */

import { formatValue, withMinus } from "../../basics/numbers.ts";
import { byHand, sized } from "../../selection/inspector.ts";

/** Four decimals at most: 1.8415, −0.5, 0. */
export const printed = (value: number) => withMinus(Number(value.toFixed(4)));

/** A number in a worked sum, to the digits that the cells beside it have. */
export const worked = (value: number) => (byHand.value ? printed : formatValue)(value);

/** To so many places, or to four where it is checked by hand. */
export const decimals = (value: number, places: number) =>
  withMinus(value.toFixed(byHand.value ? 4 : places));

interface Props {
  label: string;
  /** Row by row. */
  values: Float32Array;
  columns: number;
  range: number;
  name: (cell: number) => string;
  onClick?: (cell: number) => void;
  onDblClick?: (cell: number) => void;
  marked?: number;
}

export function Cells({ label, values, columns, range, name, marked, ...on }: Props) {
  // One long vector is folded. A matrix keeps its shape.
  const across = columns === values.length && columns > 5 ? sized(4, 8) : columns;
  return (
    <div class="cells" role="group" aria-label={label} style={{ "--across-cells": across }}>
      {Array.from(values, (value, cell) => (
        <span
          key={cell}
          title={name(cell)}
          data-marked={cell === marked}
          style={{
            "--fill": `var(--${value < 0 ? "negative" : "positive"})`,
            "--share": Math.min(1, Math.abs(value) / range) || 0,
            cursor: on.onClick && "pointer",
          }}
          onClick={() => on.onClick?.(cell)}
          onDblClick={() => on.onDblClick?.(cell)}
        >
          {printed(value)}
        </span>
      ))}
    </div>
  );
}
