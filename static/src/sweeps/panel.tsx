import { useEffect, useRef } from "preact/hooks";
import { EditToggle } from "../edits/actions.tsx";
import { entries } from "../edits/words.ts";
import { BarRow } from "../panels/inspector/marks/bar_row.tsx";
import { Headline, Section } from "../panels/inspector/section.tsx";
import { type Live, wide } from "../panels/inspector/state.ts";
import { within } from "../state/choose.ts";
import * as selection from "../state/selection.ts";
import { formatLogit, formatPercent } from "../text/numbers.ts";
import { editOf, selectCell } from "./cells.ts";
import { Heatmap } from "./heatmap.tsx";
import { type Cell, cellAt, mapOf, ranked, restored, ROUNDING } from "./map.ts";
import { Setup } from "./setup.tsx";
import { sweepSource } from "./source.ts";
import { drawnPair, isWanted, type Swept, swept } from "./state.ts";
import "./sweeps.css";

const LISTED = 5;

const TITLES = {
  patch_heads: "Each head, patched",
  ablate_heads: "Each head, switched off",
  patch_stream: "The stream, patched",
};

const cellName = ({ recipe }: Swept, { block, column }: Cell) =>
  recipe.kind === "patch_stream" ? `block ${block}, token ${column}` : `head ${block}.${column}`;

function Pairs({ sweep, cell }: { sweep: Swept; cell: Cell }) {
  const patching = sweep.recipe.kind !== "ablate_heads";
  return (
    <table class="sweep-pairs">
      <thead>
        <tr>
          <th>draw</th>
          <th>prompt</th>
          {patching && <th>second</th>}
          <th>this cell</th>
        </tr>
      </thead>
      <tbody>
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
              <td>{formatLogit(values[cell.block][cell.column])}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

function Result({ shown, sweep }: { shown: Live; sweep: Swept }) {
  const { recipe } = sweep;
  const map = mapOf(sweep, drawnPair.value);
  const across = recipe.kind === "patch_stream" ? "position" : "head";
  // The selection is ahead of the screen, so that quick key presses add up.
  const block = within(selection.block.value ?? shown.block, map.values.length);
  const column = within(selection[across].value ?? shown[across], map.values[0].length);
  const cell = cellAt(map, block, column);
  const share = restored(map, cell);
  const largest = ranked(map).slice(0, LISTED).filter(({ change }) => Math.abs(change) >= ROUNDING);
  const pair = drawnPair.value ?? 0;
  const text = ({ prompt, ids }: typeof recipe.pairs[0] | Live["recipe"]) => String(ids ?? prompt);
  const onScreen = text(recipe.pairs[pair]) === text(shown.recipe);
  const edits = editOf(recipe, pair, block, column);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => void box.current!.scrollIntoView({ block: wide.value ? "nearest" : "start" }), [
    sweep,
  ]);
  return (
    <Section
      name="sweep-map"
      title={TITLES[recipe.kind]}
      note="change in the measure"
      offers={[sweepSource(sweep)]}
    >
      {!isWanted(recipe) && <p class="lesson outdated">The settings have changed since it ran.</p>}
      <div ref={box} class="sweep-result">
        <Heatmap
          {...{ map, across }}
          tokens={onScreen ? shown.run.tokens : undefined}
          selected={[block, column]}
          select={(block, column) => selectCell(recipe, block, column)}
        />
        <div>
          <div aria-live="polite">
            <Headline value={formatLogit(cell.value)}>
              for <b>{cellName(sweep, cell)}</b>, from {formatLogit(map.unedited)}
              {share !== null &&
                `: ${formatPercent(share, 0).replace("-", "−")} of the way to the second ` +
                  `prompt's ${formatLogit(map.source!)}`}
            </Headline>
          </div>
          {onScreen
            ? <EditToggle edits={edits}>{entries(edits, shown.run.tokens)[0].words}</EditToggle>
            : <p class="footnote">To make this edit, type that pair's prompt at the top.</p>}
          {sweep.results.length > 1 && <Pairs sweep={sweep} cell={cell} />}
          <h4>{largest.length ? "Largest changes" : "No edit changes the measure"}</h4>
          <ol class="bar-rows">
            {largest.map((each) => (
              <BarRow
                key={cellName(sweep, each)}
                label={cellName(sweep, each)}
                share={Math.abs(each.change / largest[0].change)}
                value={formatLogit(each.change, "+")}
                title={`The measure becomes ${each.value.toPrecision(7)}`}
                kind="weak"
                signed={each.change}
                selected={each.block === block && each.column === column}
                onPick={() => selectCell(recipe, each.block, each.column)}
              />
            ))}
          </ol>
        </div>
      </div>
    </Section>
  );
}

export function Sweeps({ shown }: { shown: Live }) {
  return (
    <>
      <Setup shown={shown} />
      {swept.value && <Result shown={shown} sweep={swept.value} />}
    </>
  );
}
