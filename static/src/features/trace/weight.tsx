/** A weight, around the traced cell or in any slice. */

import { batch } from "@preact/signals";
import { unravel } from "../../basics/arrays.ts";
import { robustRange } from "../../basics/colour.ts";
import { ifAble } from "../../api/backend.ts";
import { weight } from "../../widgets/data/sources.ts";
import { Legend, Mosaic } from "../../widgets/marks/mosaic.tsx";
import { Options } from "../../widgets/pickers.tsx";
import { Measured } from "../../widgets/section.tsx";
import type { Live } from "../../selection/inspector.ts";
import { formatShape } from "../../basics/numbers.ts";
import { type Cell, describe } from "../../model/cells.ts";
import { boxAround, formatBox, parseBox } from "../../selection/trace/slices.ts";
import { startTrace, weightSlice } from "../../selection/trace/state.ts";
import { axisName } from "../../model/roles/words.ts";

/** The most cells along the last axis, the one before, and any before those. */
const SIDES = [12, 12, 96, 128];
const NOT_A_SLICE = "Give an index or start:stop for each axis, inside the weight's shape.";

export function WeightView({ shown, cell: { name, index } }: { shown: Live; cell: Cell }) {
  const { axes, shape } = describe(shown.model, shown.run, name)!;
  const box = parseBox(weightSlice.value ?? "", shape) ?? boxAround(index, shape);
  const sizes = box.map(({ start, stop }) => stop - start);

  function read({ currentTarget: field }: { currentTarget: HTMLInputElement }) {
    field.setCustomValidity(parseBox(field.value, shape) ? "" : NOT_A_SLICE);
    if (field.reportValidity()) weightSlice.value = field.value;
  }

  const lines: [string, string][] = [
    [index.slice(0, -1).join(), "Row"],
    [[...index.slice(0, -2), ":", index.at(-1)].join(), "Column"],
  ];
  return (
    <Measured
      name="weight-view broad"
      title={<code>{name}</code>}
      note={formatShape(shape)}
      sources={{ drawn: weight(shown, name, formatBox(box), SIDES.slice(-shape.length)) }}
      controls={
        <>
          <Options<string | null>
            label="How much of the weight"
            options={[[null, "Around it"], ...shape.length > 1 ? lines : [], [":", "All"]]}
            value={weightSlice.value}
            onPick={(slice) => (weightSlice.value = slice)}
          />
          <label class="field">
            Slice
            <input
              key={name + formatBox(box)}
              defaultValue={formatBox(box)}
              autocomplete="off"
              spellcheck={false}
              onChange={read}
            />
          </label>
        </>
      }
    >
      {({ drawn }) => {
        const pooled = drawn.shape.some((size, axis) => size < sizes[axis]);
        const edge = (bin: number, axis: number) =>
          box[axis].start + Math.floor(bin * sizes[axis] / drawn.shape[axis]);
        const first = (place: number) => unravel(place, drawn.shape).map(edge);
        const marked = pooled
          ? -1
          : drawn.values.findIndex((_, at) => `${first(at)}` === `${index}`);
        // One line of cells runs across, whichever axis it is.
        const across = drawn.shape.findLastIndex((size) => size > 1);
        const columns = drawn.shape.at(across)!;
        const [range, rows] = [robustRange(drawn.values), drawn.values.length / columns];
        function zoom(place: number) {
          const bins = unravel(place, drawn.shape);
          // All of the bin, and at least the usual window.
          const near = boxAround(first(place), shape).map(({ start, stop }, axis) => ({
            start,
            stop: Math.max(stop, edge(bins[axis] + 1, axis)),
          }));
          weightSlice.value = formatBox(near);
        }
        return (
          <>
            <Mosaic
              label={`${name}[${formatBox(box)}]`}
              values={drawn.values}
              {...{ columns, range, marked }}
              height={`calc(var(--row) * ${Math.min(12, Math.max(1.5, rows))})`}
              name={(place) => (pooled ? "largest from " : "") +
                first(place).map((at, axis) => `${axisName(axes[axis])} ${at}`).join(", ")}
              onPick={pooled ? zoom : ifAble("trace", (place: number) =>
                batch(() => {
                  startTrace(name, first(place));
                  weightSlice.value = formatBox(box);
                }))}
            />
            <Legend
              range={range}
              note={`Axes: ${axes.join(" × ").replaceAll("_", " ")}.${
                pooled
                  ? ` Pooled to ${formatShape(drawn.shape)}, keeping the largest. Click to zoom in.`
                  : ""
              }`}
            />
          </>
        );
      }}
    </Measured>
  );
}
