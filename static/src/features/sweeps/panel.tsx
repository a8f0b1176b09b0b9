import { useEffect, useMemo, useRef } from "preact/hooks";
import { blockWords, headWords, receiverWords, tokensOf } from "../../selection/edits/words.ts";
import { TokenText } from "../../widgets/controls/token_text.tsx";
import { Word } from "../../widgets/place.tsx";
import { lineText } from "../../basics/visible.ts";
import { BarRow } from "../../widgets/marks/bar_row.tsx";
import { Table } from "../../widgets/marks/table.tsx";
import { Headline, Section } from "../../widgets/section.tsx";
import { type Live, wide } from "../../selection/inspector.ts";
import { valuesOf } from "../../selection/sweeps/choices.ts";
import { formatLogit, withMinus } from "../../basics/numbers.ts";
import { nameOfModel } from "../../selection/baseline.ts";
import { Apply } from "./apply.tsx";
import {
  isRunOf,
  rowName,
  selectCell,
  selectedColumn,
  selectedRow,
  targetAt,
} from "../../selection/sweeps/cells.ts";
import { Heatmap } from "./heatmap.tsx";
import {
  type Cell,
  cellAt,
  mapOf,
  measureName,
  ranked,
  restored,
  ROUNDING,
} from "../../selection/sweeps/map.ts";
import { Measures } from "./measures.tsx";
import { MEASURES, titleOf } from "./words.ts";
import { Setup } from "./setup.tsx";
import { sweepSource } from "./source.ts";
import {
  drawnPair,
  failure,
  isWanted,
  mapped,
  type Swept,
  swept,
} from "../../selection/sweeps/state.ts";
import { chancesOf } from "../../model/task.ts";
import { answerWords } from "../../model/roles/answers.ts";

const LISTED = 5;

/** In significant digits, since a spoilt prompt can leave a word very little. */
function chance(log: number): string {
  const percent = 100 * Math.exp(log);
  return percent < 1e-4 ? "under 0.0001%" : `${Number(percent.toPrecision(3))}%`;
}

function cellName(sweep: Swept, { row, column }: Cell): string {
  const target = targetAt(sweep, row, column);
  if (sweep.over !== "head") return `${blockWords(target)}, ${sweep.over} ${column}`;
  const isShared = sweep.mean[0].length < target.model.sizes.head;
  return isShared ? headWords(target).replace("head", "shared head") : headWords(target);
}

function Pairs({ sweep, cell }: { sweep: Swept; cell: Cell }) {
  const patching = valuesOf(sweep.recipe) === "patch";
  return (
    <Table
      name="sweep-pairs"
      columns={[
        "draw",
        "prompt",
        ...patching ? [sweep.recipe.source_model ? "baseline" : "second"] : [],
        "this cell",
      ]}
    >
      {[null, ...sweep.results.keys()].map((pair) => {
        const { unedited, source, values } = mapOf(sweep, pair);
        const drawn = pair === drawnPair.value;
        return (
          <tr key={pair} data-selected={drawn}>
            <th title={pair === null ? undefined : sweep.recipe.pairs[pair].prompt ?? undefined}>
              <button type="button" aria-pressed={drawn} onClick={() => (drawnPair.value = pair)}>
                {pair === null ? "Mean" : `Pair ${pair}`}
              </button>
            </th>
            <td>{formatLogit(unedited)}</td>
            {patching && <td>{formatLogit(source!)}</td>}
            <td>{formatLogit(values[cell.row][cell.column])}</td>
          </tr>
        );
      })}
    </Table>
  );
}

interface Props {
  shown: Live;
  sweep: Swept;
}

/** What the form would say of a pair. */
function Settings({ shown, sweep, pair }: Props & { pair: number }) {
  const { prompt, source, toward, against } = sweep.recipe.pairs[pair];
  const { measure } = sweep.recipe;
  const word = (token: string | number) =>
    typeof token === "string"
      ? (
        <>
          “<TokenText text={token} />”
        </>
      )
      : <Word shown={shown} id={token} />;
  return (
    <p class="footnote sweep-settings">
      {sweep.results.length > 1 && (
        <>
          <b>Pair {pair}.</b> {prompt && `Prompt: “${lineText(prompt)}”. `}
        </>
      )}
      {sweep.recipe.source_model && `From ${nameOfModel(sweep.recipe.source_model)}. `}
      {source && `Second prompt: “${lineText(source.prompt ?? "")}”. `}
      {measure && measure !== "answer"
        ? MEASURES[measure]
        : <Measures word={word(toward!)} rival={against != null && word(against)} />}
    </p>
  );
}

/** With `alone`, no form stands over it. */
function Result({ shown, sweep, alone }: Props & { alone?: boolean }) {
  const { recipe } = sweep;
  const map = useMemo(() => mapOf(sweep, drawnPair.value), [sweep, drawnPair.value]);
  const order = useMemo(() => ranked(map), [map]);
  const across = sweep.over === "token" ? "position" : sweep.over;
  const rows = useMemo(() => sweep.rows.map((_, row) => targetAt(sweep, row, 0)), [sweep]);
  const row = Math.max(0, selectedRow(sweep));
  const column = selectedColumn(sweep, shown) ?? order.find((each) => each.row === row)!.column;
  const cell = cellAt(map, row, column);
  const share = restored(map, cell);
  const largest = order.slice(0, LISTED).filter(({ change }) => Math.abs(change) >= ROUNDING);
  const numbers = drawnPair.value === null ? [...recipe.pairs.keys()] : [drawnPair.value];
  const drawn = numbers.map((pair) => recipe.pairs[pair]);
  const isPlain = chancesOf(shown.model) === "none";
  const measure = isPlain ? "output" : measureName(drawn, recipe.measure);
  const measured = order.filter(({ estimated }) => !estimated).length;
  // A mean of logarithms is no one prompt's chance.
  const ofChance = drawn.length === 1 && drawn[0].against == null && !isPlain && !recipe.measure;
  const pair = numbers.find((pair) => isRunOf(sweep, pair, shown.recipe));
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => void box.current!.scrollIntoView({ block: wide.value ? "nearest" : "start" }), [
    sweep,
  ]);
  return (
    <Section
      name="sweep-map"
      title={titleOf(shown.model, recipe)}
      lesson={[
        `Colour is the change in ${measure}.`,
        recipe.to && `An edit reaches only ${receiverWords(shown.model, recipe.to, shown.run)}.`,
        recipe.window && `An edit covers the ${recipe.window} blocks around its row.`,
        measured < order.length
          ? `The ${measured} strongest are measured, and the rest (≈) estimated from gradients.`
          : "Every cell is measured.",
      ].filter(Boolean).join(" ")}
      offers={[sweepSource(sweep, drawnPair.value)]}
    >
      {!isWanted(sweep) && <p class="lesson outdated">The settings have changed since it ran.</p>}
      {alone && numbers.map((pair) => <Settings key={pair} {...{ shown, sweep, pair }} />)}
      <div ref={box} class="sweep-result">
        <Heatmap
          {...{ map, measure, across, rows }}
          tokens={pair === undefined ? undefined : tokensOf(rows[0], shown.run)}
          selected={[row, column]}
          select={(row, column) => selectCell(sweep, row, column)}
        />
        <div>
          <div aria-live="polite">
            <Headline value={`${cell.estimated ? "≈" : ""}${formatLogit(cell.value)}`}>
              {cell.estimated && "estimated "}for <b>{cellName(sweep, cell)}</b>
              {drawn.length > 1 && ` as the mean of ${drawn.length} pairs`}, from{" "}
              {formatLogit(map.unedited)}
              {share !== null &&
                `: ${withMinus(Math.round(100 * share))}% of the way to the ` +
                  `${recipe.source_model ? "baseline" : "second prompt"}'s ${
                    formatLogit(map.source!)
                  }`}
            </Headline>
            {ofChance && !cell.estimated && (
              <p class="footnote chance">
                That is the log of the {answerWords(shown.model).noun}'s chance, which goes from
                {" "}
                {chance(map.unedited)} to {chance(cell.value)}.
              </p>
            )}
          </div>
          {pair !== undefined
            ? <Apply {...{ shown, sweep, pair, cell }} />
            : <p class="footnote">To make this edit, run the prompt as it was swept.</p>}
          {sweep.results.length > 1 && <Pairs sweep={sweep} cell={cell} />}
          <h4>{largest.length ? "Largest changes" : `No edit changes the ${measure}`}</h4>
          <ol class="bar-rows">
            {largest.map((each) => (
              <BarRow
                key={cellName(sweep, each)}
                label={rows[0].stack
                  ? `${rowName(rows[each.row])}${
                    across === "head" ? "." : `, ${sweep.over} `
                  }${each.column}`
                  : cellName(sweep, each)}
                share={Math.abs(each.change / largest[0].change)}
                value={`${each.estimated ? "≈" : ""}${formatLogit(each.change, "+")}`}
                title={`The ${measure} becomes ${each.value.toPrecision(7)}`}
                signed={each.change}
                selected={each.row === row && each.column === column}
                onPick={() => selectCell(sweep, each.row, each.column)}
              />
            ))}
          </ol>
        </div>
      </div>
    </Section>
  );
}

/** In an exported file: the map that its view holds, or why it does not. */
export function StoredSweep({ shown }: { shown: Live }) {
  if (failure.value) return <p class="section refusal" role="alert">{failure.value}</p>;
  return mapped.value && swept.value && isWanted(swept.value)
    ? <Result shown={shown} sweep={swept.value} alone />
    : null;
}

export function Sweeps({ shown }: { shown: Live }) {
  return (
    <>
      <Setup shown={shown} />
      {swept.value && <Result shown={shown} sweep={swept.value} />}
    </>
  );
}
