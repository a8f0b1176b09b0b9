import { robustRange } from "../../../colour.ts";
import * as selection from "../../../state/selection.ts";
import { formatCount, formatPercent } from "../../../text/numbers.ts";
import { ofRecipe, weight } from "../data/sources.ts";
import { BarRow } from "../marks/bar_row.tsx";
import { Legend, Mosaic } from "../marks/mosaic.tsx";
import { followed, Options } from "../pickers.tsx";
import { Headline, Measured } from "../section.tsx";
import { type Live, type PanelProps, sized } from "../state.ts";
import { upTo } from "../stretch.ts";
import { strongest } from "../strongest.ts";
import { distance, length, mean, row } from "../vectors.ts";
import { Dials } from "./dials.tsx";
import { Addition } from "./values.tsx";

const SENTENCES = ["The dog bites the man.", "The man bites the dog."];
/** Float32 sums in another order differ by about a tenth of this. */
const ROUNDING = 1e-5;
const [TABLE_COLUMNS, TABLE_ROWS] = [128, 32];

function Table({ shown }: { shown: Live }) {
  const { context, width } = shown.model.spec;
  const step = Math.ceil(context / TABLE_COLUMNS);
  return (
    <Measured
      name="position-table"
      title="The learned table"
      note={`positions 0 to ${formatCount(context - 1)}, across`}
      lesson="Each row is one channel, and each column a position. Where the colours change slowly, nearby positions get similar vectors."
      sources={{ table: weight(shown, "pos_embed.weight", `::${step}`) }}
    >
      {({ table: { shape: [columns], values } }) => {
        const channels = upTo(width).map((channel) =>
          Float32Array.from(upTo(columns), (at) => values[at * width + channel])
        );
        // By mean size, so that position 0's few huge values do not choose the rows.
        const drawn = strongest(channels.map((own) => mean(own.map(Math.abs))), TABLE_ROWS);
        const cells = Float32Array.from(drawn.flatMap((channel) => [...channels[channel]]));
        const range = robustRange(cells);
        const sampled = step > 1 ? `, at one position in ${step}` : "";
        return (
          <>
            <Mosaic
              label="The position table"
              values={cells}
              {...{ columns, range }}
              height={sized("128px", "384px")}
              name={(cell) =>
                `position ${cell % columns * step}, channel ${drawn[Math.floor(cell / columns)]}`}
            />
            <Legend
              range={range}
              note={`The ${drawn.length} largest of ${formatCount(width)} channels${sampled}.`}
            />
          </>
        );
      }}
    </Measured>
  );
}

const SUM = { "token": "embed", "+ position": "pos_embed", "= stream": "blocks.0.resid_pre" };

function Sum({ shown }: { shown: Live }) {
  return (
    <Addition
      name="position-sum"
      title={<>{followed(shown)} at position {shown.position}</>}
      parts={SUM}
      shown={shown}
    />
  );
}

function Order({ shown }: { shown: Live }) {
  const { id: model, spec: { blocks } } = shown.model;
  const positions = selection.positions.value;
  const [one, other] = SENTENCES.map((prompt) =>
    ofRecipe(shown, { model, prompt, positions }, "blocks.*.resid_post", ":,-1")
  );
  return (
    <Measured
      name="order"
      title="Take the positions away"
      lesson={`“${SENTENCES[0]}” and “${
        SENTENCES[1]
      }” hold the same tokens. How far apart are the vectors of their full stops?`}
      sources={{ one, other }}
      controls={
        <Options
          label="Positions"
          options={[[true, "With positions"], [false, "Without"]]}
          value={positions}
          onPick={(on) => (selection.positions.value = on)}
        />
      }
    >
      {({ one, other }) => {
        const gaps = upTo(blocks)
          .map((block) => distance(row(one, block), row(other, block)) / length(row(one, block)));
        const listed = upTo(blocks).filter((block) => block < 3 || block === blocks - 1);
        const say = (gap: number) => (gap < ROUNDING ? "same" : formatPercent(gap, 2));
        return (
          <>
            <Headline value={say(gaps[0])}>
              {gaps[0] < ROUNDING
                ? "after block 0, but for rounding: it sees a bag of tokens."
                : "of their length apart after block 0: it can tell the order."}
            </Headline>
            <ol class="bar-rows">
              {listed.map((block) => (
                <BarRow
                  key={block}
                  label={`after block ${block}`}
                  share={gaps[block] / Math.max(ROUNDING, ...listed.map((at) => gaps[at]))}
                  value={say(gaps[block])}
                  title={`Distance over length: ${gaps[block].toPrecision(4)}`}
                  kind="weak"
                />
              ))}
            </ol>
            <p class="footnote">
              Without positions, later blocks can still differ, because the causal mask leaks order:
              “bites” has seen “dog” in one sentence and “man” in the other, and the next block
              reads that. The switch applies to your prompt too.
            </p>
          </>
        );
      }}
    </Measured>
  );
}

export function PositionsPanel({ shown, part }: PanelProps) {
  return (
    <>
      {shown.model.spec.rotary ? <Dials shown={shown} part={part} /> : (
        <>
          <Table shown={shown} />
          <Sum shown={shown} />
        </>
      )}
      <Order shown={shown} />
    </>
  );
}
