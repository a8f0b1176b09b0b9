/** A sweep's map. Its selected cell is the page's own block, and head or token. */

import { useMemo } from "preact/hooks";
import type { Token } from "../../api/types.ts";
import { Chart } from "../../widgets/charts/chart.tsx";
import { literal } from "../../widgets/charts/fill.ts";
import template from "chart-templates/sweep.json" with { type: "json" };
import type { Found } from "../../selection/edits/edit.ts";
import { blockWords, isAcross } from "../../selection/edits/words.ts";
import { sized } from "../../selection/inspector.ts";
import { within } from "../../selection/choose.ts";
import { formatLogit } from "../../basics/numbers.ts";
import { wordText } from "../../basics/visible.ts";
import { rowName } from "../../selection/sweeps/cells.ts";
import { cellAt, ROUNDING, strongest, type SweepMap } from "../../selection/sweeps/map.ts";

const MOVES: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [1, 0],
  ArrowDown: [-1, 0],
  ArrowRight: [0, 1],
  ArrowLeft: [0, -1],
};

/** With more columns than this, there is no room for gaps or for each one's name. */
const ROOMY = 24;

/** Of so many units, a row shows only its strongest. */
const isRanked = (map: SweepMap, across: string) =>
  across === "unit" && map.values[0].length > ROOMY;
const STRONGEST = 12;

interface Props {
  map: SweepMap;
  /** What its values are, in words. */
  measure: string;
  /** What the columns stand for. */
  across: string;
  /** Names the positions, if the map is of the prompt on screen. */
  tokens?: Token[];
  /** What each row edits. */
  rows: Found[];
  selected: [row: number, column: number];
  select(row: number, column: number): void;
}

export function Heatmap(props: Props) {
  const { map, measure, across, tokens, rows, selected: [row, column], select } = props;
  const byRank = isRanked(map, across);
  const places = useMemo(
    () => byRank ? strongest(map, STRONGEST) : map.values.map((values) => [...values.keys()]),
    [map],
  );
  const [count, columns, place] = [rows.length, places[0].length, places[row].indexOf(column)];
  const cells = places.map((own, row) => own.map((at) => cellAt(map, row, at)));
  const reach = cells.flat()
    .reduce((most, { change }) => Math.max(most, Math.abs(change)), 10 * ROUNDING);
  const roomy = columns <= sized(ROOMY, 2 * ROOMY);
  const names = across === "position" && roomy && tokens?.map(({ text }) => wordText(text));
  const rowHeight = sized(
    Math.max(rows[0].stack ? 14 : 11, Math.min(30, 216 / count)),
    Math.min(70, 420 / count),
  );
  const frame = {
    x0: place - 0.5,
    x1: place + 0.5,
    y0: row - 0.5,
    y1: row + 0.5,
    visible: place >= 0,
  };
  const values = {
    data: [{
      z: cells.map((row) => row.map(({ change }) => change)),
      zmin: -reach,
      zmax: reach,
      xgap: roomy ? 2 : 0,
      ygap: 2,
      ...roomy && cells.flat().some(({ estimated }) => estimated) && {
        text: cells.map((row) => row.map(({ estimated }) => estimated ? "≈" : "")),
        texttemplate: "%{text}",
        textfont: { size: 10 },
      },
      colorbar: {
        tickvals: [-reach, 0, reach],
        ticktext: [formatLogit(-reach), "0", formatLogit(reach, "+")],
      },
      hovertext: cells.map((row) =>
        row.map(({ row, column, value, change, estimated }) =>
          `${blockWords(rows[row])}${
            isAcross(rows[row]) ? ", cross-attention" : ""
          }, ${across} ${column}<br>${formatLogit(value)} (${formatLogit(change, "+")})${
            estimated ? ", estimated" : ""
          }`
        )
      ),
    }],
    layout: {
      xaxis: names
        ? {
          tickvals: names.map((_, at) => at),
          ticktext: names.map((name) => literal([...name].slice(0, 8).join(""))),
          ticklabeloverflow: "allow",
          tickangle: names.every((name) => name.length === 1) ? 0 : -55,
        }
        : byRank
        ? { title: { text: `each block's ${columns} strongest units` }, showticklabels: false }
        : { title: { text: across }, tickangle: 0, ...columns <= 16 && { dtick: 1 } },
      yaxis: rows[0].stack
        ? {
          tickvals: rows.map((_, at) => at),
          ticktext: rows.map(rowName),
          title: { text: "" },
          automargin: true,
        }
        : { dtick: Math.ceil(count / 16) },
      shapes: [frame, frame],
    },
  };

  const pick = (row: number, place: number) => select(row, places[row][place]);

  function onKeyDown(event: KeyboardEvent) {
    if (!(event.key in MOVES) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [up, right] = MOVES[event.key];
    pick(within(row + up, count), within(place + right, columns));
  }

  return (
    <div role="group" aria-label="Map: the arrow keys move in it" tabIndex={0} {...{ onKeyDown }}>
      <Chart
        name="sweep"
        label={`The change in the ${measure}, by block and ${across}`}
        template={template}
        values={values}
        height={Math.round(count * rowHeight) + sized(88, 116)}
        onPick={({ x, y }) =>
          pick(y, x)}
      />
    </div>
  );
}
