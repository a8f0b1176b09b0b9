import { diverging } from "../../basics/colour.ts";
import { ifAble } from "../../api/backend.ts";
import { traceHint } from "../needs.tsx";
import { theme } from "../../basics/theme.ts";
import { formatValue } from "../../basics/numbers.ts";
import { byHand, sized } from "../../selection/inspector.ts";
import { printed } from "./cells.tsx";
import { usePixels } from "./pixels.ts";
import { shareOf, tipped } from "./tip.tsx";

interface Props {
  label: string;
  /** Row by row. */
  values: Float32Array;
  columns?: number;
  range: number;
  /** What a cell is. */
  name: (cell: number) => string;
  onPick?: (cell: number) => void;
  /** On a click, or a double click where a click picks. */
  onTrace?: (cell: number) => void;
  /** A cell to outline. */
  marked?: number;
  /** Of the whole, in CSS. Left out, the cells are square. */
  height?: string;
}

const MOST_PRINTED = 256;

/** Signed values as coloured cells. One row of them is a barcode. */
export function Mosaic(given: Props) {
  const Drawn = byHand.value && given.values.length <= MOST_PRINTED ? Printed : Pixels;
  return <Drawn {...given} onTrace={ifAble("trace", given.onTrace)} />;
}

function Printed({ label, values, columns = values.length, range, ...props }: Props) {
  const { name, onPick, onTrace, marked } = props;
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
            cursor: (onPick ?? onTrace) && "pointer",
          }}
          onClick={() => (onPick ?? onTrace)?.(cell)}
          onDblClick={() => onPick && onTrace?.(cell)}
        >
          {printed(value)}
        </span>
      ))}
    </div>
  );
}

function Pixels({ label, values, columns = values.length, range, ...props }: Props) {
  const { name, onPick, onTrace, marked = -1, height } = props;

  const rows = Math.ceil(values.length / columns);
  const paint = (cell: number) => [...diverging(values[cell], range), 255];
  const canvas = usePixels(values.length, paint, [values, columns, range, theme.value]);

  const cellAt = (across: number, down: number) =>
    Math.min(values.length - 1, Math.floor(down * rows) * columns + Math.floor(across * columns));
  const hint = onTrace ? traceHint(onPick && "Double-click") : "";
  const describe = (cell: number) => `${name(cell)}: ${formatValue(values[cell])}${hint}`;
  const handler = (act?: (cell: number) => void) =>
    act && ((event: MouseEvent) => act(cellAt(...shareOf(event))));
  const outline = {
    inset: `${100 * Math.floor(marked / columns) / rows}% 0 0 ${
      100 * (marked % columns) / columns
    }%`,
    width: `${100 / columns}%`,
    height: `${100 / rows}%`,
  };
  return (
    <div class="mosaic-frame">
      <canvas
        ref={canvas}
        class="mosaic"
        role="img"
        aria-label={label}
        width={columns}
        height={rows}
        style={{ height, cursor: (onPick ?? onTrace) && "pointer" }}
        onClick={handler(onPick ?? onTrace)}
        onDblClick={handler(onPick && onTrace)}
        {...tipped((across, down) => describe(cellAt(across, down)))}
      />
      {marked >= 0 && <i style={outline} />}
    </div>
  );
}

export function Legend({ range, note }: { range: number; note?: string }) {
  return (
    <p class="footnote legend" data-printed={byHand.value}>
      <span class="scale">
        {formatValue(-range)}
        <i />+{formatValue(range)}
      </span>{" "}
      {byHand.value ? "Colours are clipped." : "Clipped."} {note}
    </p>
  );
}
