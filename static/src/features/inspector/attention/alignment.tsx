/** A pattern with the words on it. For cross-attention, this is the classic alignment map. */

import { batch } from "@preact/signals";
import { Fragment } from "preact";
import { isMasked } from "../../../model/parts.ts";
import type { Token } from "../../../api/types.ts";
import { row, strongest, upTo } from "../../../basics/arrays.ts";
import { headColour } from "../../../basics/colour.ts";
import { ifAble } from "../../../api/backend.ts";
import * as selection from "../../../selection/selection.ts";
import { formatCount } from "../../../basics/numbers.ts";
import { shortWord, wordText } from "../../../basics/visible.ts";
import { tracer } from "../../../selection/trace/starts.ts";
import { reading, tensor } from "../../../widgets/data/sources.ts";
import { printed } from "../../../widgets/marks/cells.tsx";
import { Drawing } from "../../../widgets/marks/drawing.tsx";
import { tipped } from "../../../widgets/marks/tip.tsx";
import { Pager } from "../../../widgets/pickers.tsx";
import { Measured } from "../../../widgets/section.tsx";
import { averaged, byHand, type Live, pairedKey, sized } from "../../../selection/inspector.ts";
import { positionsIn, stretchAround } from "../../../basics/stretch.ts";

/** In the drawing's own units: the room beside the scene, a gap, and a word that may stand upright. */
const [ROOM, GAP, NARROW] = [304, 5, 20];
const LETTERS = 10;
/** The least cell that holds a number, and the least weight that is worth printing there. */
const [ROOMY, NOTABLE] = [22, 0.095];

const word = ({ text, character }: Token) => shortWord(character ?? text, LETTERS);

function widthOf(words: string[]): number {
  const ruler = document.createElement("canvas").getContext("2d")!;
  ruler.font = `11px ${getComputedStyle(document.body).fontFamily}`;
  return Math.max(...words.map((own) => ruler.measureText(own).width)) + GAP + 4;
}

interface MapProps {
  shown: Live;
  /** The positions that are drawn. */
  queries: number[];
  columns: number[];
  weight(query: number, key: number): number;
  colour: string;
}

function WordMap({ shown, queries, columns, weight, colour }: MapProps) {
  const { tokens, keys, mask, position, head, cross, pattern, run } = shown;
  const [reads, tops] = [
    queries.map((at) => word(tokens[at])),
    columns.map((at) => word(keys[at])),
  ];
  // A row's look at the source serves the token that comes after it.
  const next = cross &&
    queries.map((at) =>
      tokens[at + 1] ? word(tokens[at + 1]) : `${wordText(run.top[0].text).slice(0, LETTERS)}?`
    );
  const upright = widthOf(tops) < NARROW;
  const left = widthOf(reads);
  const right = next ? Math.max(widthOf(next), 30) : upright ? 0 : widthOf(tops.slice(-1)) / 2;
  const fitting = (ROOM - left - right) / columns.length;
  const across = byHand.value
    ? Math.max(42, Math.min(fitting, 56))
    : Math.max(sized(11, 26), Math.min(fitting, 34));
  // Over narrow columns, the words stand steeper so that they do not touch.
  const slant = across < 16 ? 80 : 50;
  const top = upright ? 17 : widthOf(tops) * Math.sin(slant * Math.PI / 180) + 8;
  const down = Math.max(14, Math.min(across, sized(20, 26)));
  const [x, y] = [(at: number) => left + at * across, (at: number) => top + at * down];
  const [width, height] = [x(columns.length) + right, y(queries.length) + 2];
  const followedRow = queries.indexOf(position);
  const [favourite] = strongest(columns.map((key) => weight(position, key)), 1);

  const cell = (query: number, line: number, key: number, column: number) => {
    if (isMasked(mask, query, key)) return null;
    const value = weight(query, key);
    const box = {
      x: x(column) + 0.5,
      y: y(line) + 0.5,
      width: across - 1,
      height: down - 1,
      rx: 2,
    };
    const text = across >= 42
      ? printed(value)
      : across >= ROOMY && value >= NOTABLE && value.toFixed(2).replace(/^0/, "");
    return (
      <Fragment key={key}>
        <rect
          class="cell"
          {...box}
          onClick={() => batch(() => ([selection.position.value, pairedKey.value] = [query, key]))}
          onDblClick={ifAble("trace", () =>
            averaged.value || tracer(shown, pattern.name, head, query)(key))}
          {...tipped(() =>
            `“${reads[line]}” (${query}) on “${tops[column]}” (${key}): ${value.toPrecision(4)}`
          )}
        />
        <rect class="weight" {...box} fill={colour} opacity={Math.sqrt(value) || 0} />
        {text && (
          <text
            class={value > 0.4 ? "figure inverse" : "figure"}
            x={x(column + 0.5)}
            y={y(line + 0.5) + 3.5}
            text-anchor="middle"
          >
            {text}
          </text>
        )}
      </Fragment>
    );
  };

  return (
    <Drawing name="alignment">
      <svg
        class="word-map"
        role="img"
        aria-label={`Rows look at columns. “${reads[followedRow]}” looks most at “${
          tops[favourite]
        }”.`}
        viewBox={`0 0 ${width} ${height}`}
        style={{ maxWidth: `${width * sized(1, Math.min(2.4, 0.56 * innerHeight / height))}px` }}
      >
        {tops.map((text, column) => (
          <text
            key={columns[column]}
            class={column === favourite ? "column marked" : "column"}
            text-anchor={upright ? "middle" : "start"}
            transform={`translate(${x(column + 0.5) + (upright ? 0 : 2)} ${top - GAP}) rotate(${
              upright ? 0 : -slant
            })`}
          >
            {text}
          </text>
        ))}
        {next && upright && <text class="heading" x={width - right + GAP} y={top - GAP}>next</text>}
        {queries.map((query, line) => {
          const [baseline, marked] = [y(line + 0.5) + 4, query === position ? " marked" : ""];
          return (
            <Fragment key={query}>
              <text class={`row${marked}`} x={left - GAP} y={baseline} text-anchor="end">
                {reads[line]}
              </text>
              {columns.map((key, column) => cell(query, line, key, column))}
              {next && (
                <text class={`next${marked}`} x={width - right + GAP} y={baseline}>
                  {next[line]}
                </text>
              )}
            </Fragment>
          );
        })}
        <rect
          class="outline"
          x={left}
          y={y(followedRow)}
          width={columns.length * across}
          height={down}
          rx={2.5}
        />
      </svg>
    </Drawing>
  );
}

export function Alignment({ shown }: { shown: Live }) {
  const { model: { spec }, tokens, keys, position, head, cross, pattern } = shown;
  const stretch = stretchAround(position, sized(14, 20), tokens.length);
  const [{ start, stop }, mean] = [stretch, averaged.value];
  const colour = mean ? "var(--text-2)" : headColour(head, spec.heads);
  return (
    <Measured
      name="alignment"
      title={`${cross ? "Target on source" : "The map"}, ${mean ? "mean" : `head ${head}`}`}
      note={
        <button
          type="button"
          class="quiet"
          aria-pressed={mean}
          title="Average the weights of this block's heads"
          onClick={() => (averaged.value = !mean)}
        >
          Mean of heads
        </button>
      }
      sources={{
        pattern: mean
          ? reading(shown, pattern.name, "mean", `${start}:${stop},:`)
          : tensor(shown, pattern.name, `${head},${start}:${stop}`),
      }}
    >
      {({ pattern }) => {
        const weight = (query: number, key: number) => row(pattern, query - start)[key];
        const queries = positionsIn(stretch);
        const peaks = upTo(keys.length)
          .map((key) => Math.max(...queries.map((query) => weight(query, key))));
        const columns = strongest(peaks, byHand.value ? sized(7, 16) : sized(18, 32));
        return (
          <>
            <WordMap {...{ shown, queries, columns, weight, colour }} />
            <p class="footnote">
              0<i class="ramp" style={{ color: colour }} />1.{" "}
              {cross ? "Right: the next token." : "Rows look at columns."}
              {columns.length < keys.length &&
                ` Only the ${columns.length} heaviest of ${formatCount(keys.length)} columns.`}
            </p>
            <Pager shown={shown} stretch={stretch} />
          </>
        );
      }}
    </Measured>
  );
}
