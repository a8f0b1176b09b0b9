import { batch } from "@preact/signals";
import type { Candidate } from "../../../api/types.ts";
import { partsAt } from "../../../model/parts.ts";
import { upTo } from "../../../basics/arrays.ts";
import { Chart } from "../../../widgets/charts/chart.tsx";
import { literal } from "../../../widgets/charts/fill.ts";
import type { Point } from "../../../widgets/charts/plotly.ts";
import depthTemplate from "chart-templates/depth.json" with { type: "json" };
import lensTemplate from "chart-templates/lens.json" with { type: "json" };
import rankTemplate from "chart-templates/rank.json" with { type: "json" };
import { followed, TokenText } from "../../../widgets/controls/token_text.tsx";
import { within } from "../../../selection/choose.ts";
import * as selection from "../../../selection/selection.ts";
import { formatCount, formatPercent, formatValue } from "../../../basics/numbers.ts";
import { capitalised, shortWord, visibleText } from "../../../basics/visible.ts";
import { aboutRun } from "../../../widgets/data/sources.ts";
import { Pager } from "../../../widgets/pickers.tsx";
import { Measured } from "../../../widgets/section.tsx";
import {
  byHand,
  type Live,
  type PanelProps,
  sized,
  tracked,
} from "../../../selection/inspector.ts";
import { positionsIn, stretchAround } from "../../../basics/stretch.ts";
import { lensRank, TokenChoices, useTokenSearch } from "../../../widgets/token_search.tsx";
import { Addition } from "./values.tsx";
import { sampling } from "../../../selection/shown.ts";
import { answerCount, chancesOf, writes } from "../../../model/task.ts";
import { answerWords } from "../../../model/roles/answers.ts";
import { whereRead } from "../../../model/roles/prediction_head.ts";

const DEPTH = "from exploded.analysis import depth";
const LETTERS = 9;

const pickBlock = ({ x }: Point) => (selection.block.value = x);
const blockAxis = (blocks: number) => ({
  dtick: Math.ceil(blocks / 12),
  range: [-0.6, blocks - 0.4],
});

const cellText = (text: string) => literal(shortWord(text, LETTERS));

const WRITERS: Record<string, string> = { attention: "attention", cross_attention: "cross" };

/** The rows of the shown block's sums, in order. */
function sumRows({ model, stack, block, tower }: Live): [label: string, name: string][] {
  const parts = partsAt(model, stack, block).filter((part) => part.block === block);
  const last = parts.at(-1);
  return parts.flatMap((part): [string, string][] => {
    const own = tower.sublayers.find(({ name }) => name === part.sublayer);
    const label = part.junction === "adds"
      ? `+ ${own ? WRITERS[own.role] ?? own.title : part.title}`
      : part.role === "sum"
      ? "= sum"
      : part.role === "stream" &&
        (!own ? "stream in" : part.op === "same" ? "its norm" : part === last && "= stream out");
    return label ? [[label, part.name]] : [];
  });
}

const [STREAM, ATTENTION, CROSS, MLP] = depthTemplate.data;

function Depth({ shown }: { shown: Live }) {
  const { position, blocks, stack, model: { spec } } = shown;
  const [x, cross] = [upTo(blocks), shown.tower.has_source];
  const python = `depth.depth(run, ${position}${stack ? `, "${stack}"` : ""})`;
  return (
    <Measured
      name="depth broad"
      title={<>{followed(shown)} through the depth</>}
      lesson={`Each block adds ${
        cross ? "three" : "two"
      } vectors to the stream: one from attention,${
        cross ? " one from cross-attention," : ""
      } and one from the MLP. ${
        spec.arrangement === "post_norm"
          ? "A norm follows each, so the stream keeps a standard size."
          : "They point different ways, so their lengths do not simply add up."
      }`}
      sources={{
        depth: {
          ...aboutRun(shown, "depth", { position, stack: stack ?? undefined }, DEPTH, python),
          figure: `plot.stream(run, ${position}${stack ? `, "${stack}"` : ""})`,
        },
      }}
    >
      {({ depth: { resid_post, attn_out, cross_attn_out, mlp_out } }) => (
        <Chart
          name="depth"
          label="The length of the stream after each block, and of what attention and the MLP add"
          template={{ ...depthTemplate, data: [STREAM, ATTENTION, ...cross ? [CROSS] : [], MLP] }}
          values={{
            data: [resid_post, attn_out, cross_attn_out, mlp_out]
              .filter(({ length }) => length).map((y) => ({ x, y })),
            layout: { xaxis: blockAxis(blocks) },
          }}
          height={sized(320, 540)}
          onPick={pickBlock}
        />
      )}
    </Measured>
  );
}

export function SizePanel({ shown }: PanelProps) {
  const sums = (
    <Addition
      name="writes"
      title={`What block ${shown.block} adds`}
      shown={shown}
      parts={sumRows(shown)}
    />
  );
  return (
    <>
      {byHand.value && sums}
      {shown.blocks > 1 && <Depth shown={shown} />}
      {!byHand.value && sums}
    </>
  );
}

/** Why the last block's guess may not be the model's answer. */
function leftOut({ model, recipe }: Live): string {
  const last = model.parts.findLastIndex(({ block }) => block !== null);
  const late = model.parts.slice(last + 1)
    .some((part) => recipe.edits?.some(({ name }) => name === part.name));
  const things = [
    selection.samplingInWords(sampling()),
    late && "your edits after the last block",
  ].filter(Boolean);
  return things.length ? ` The lens leaves out ${things.join(" and ")}.` : "";
}

/** A regression's output has no probability. */
const figure = ({ probability, logit }: Candidate, decimals: number) =>
  probability === null ? formatValue(logit) : formatPercent(probability, decimals);

function LensTable({ shown }: { shown: Live }) {
  const { guess, at, best, entry } = answerWords(shown.model);
  const plain = chancesOf(shown.model) === "none";
  const { run: { tokens }, position, block, model: { spec: { blocks } } } = shown;
  const stretch = stretchAround(position, sized(4, Math.floor(innerWidth / 140)), tokens.length);
  const [{ start, stop }, x] = [stretch, positionsIn(stretch)];
  const given = `(run, range(${start}, ${stop}))`;
  const table = {
    ...aboutRun(
      shown,
      "lens/table",
      { start, count: stop - start },
      DEPTH,
      `depth.lens_table${given}`,
    ),
    figure: `plot.lens${given}`,
  };
  return (
    <Measured
      name="lens broad"
      title="The logit lens"
      note={!plain && "shade is probability"}
      lesson={`Stop after any block and ask for ${guess}. Each column shows the guess ${at} one token taking shape, from the bottom up.${
        writes(shown.model) ? "" : ` ${whereRead(shown)}`
      }${leftOut(shown)}`}
      sources={{ table }}
    >
      {({ table }) => (
        <>
          <Chart
            name="lens"
            label={`The ${best} ${
              writes(shown.model) ? "next " : ""
            }${entry}, by block and position`}
            template={lensTemplate}
            values={{
              data: [{
                x,
                y: upTo(blocks),
                z: table.map((row) => row.map(({ probability }) => probability ?? 0)),
                text: table.map((row) =>
                  row.map((own) => plain ? figure(own, 0) : cellText(own.text))
                ),
                textfont: { size: sized(11, 15) },
                hovertext: table.map((row, at) =>
                  row.map((own, column) =>
                    `${literal(visibleText(own.text))}: ${figure(own, 2)}<br>` +
                    `block ${at}, position ${x[column]}`
                  )
                ),
              }],
              layout: {
                xaxis: { tickvals: x, ticktext: x.map((at) => cellText(tokens[at].text)) },
                shapes: [{
                  x0: position - 0.5,
                  x1: position + 0.5,
                  y0: block - 0.5,
                  y1: block + 0.5,
                }],
              },
            }}
            height={blocks * sized(20, Math.max(22, Math.min(60, 460 / blocks))) + 76}
            onPick={({ x, y }) =>
              batch(() => {
                [selection.position.value, selection.block.value] = [x, y];
                tracked.value = table[y][x - start].id;
              })}
          />
          <Pager shown={shown} stretch={stretch} />
        </>
      )}
    </Measured>
  );
}

function Rank({ shown }: { shown: Live }) {
  const { position, model, model: { spec: { blocks } } } = shown;
  const [vocabulary, { entry, at }] = [answerCount(model), answerWords(model)];
  const search = useTokenSearch(shown, 5);
  if (!search.found) return null;
  const token = within(tracked.value ?? search.found.top[0].id, vocabulary);
  return (
    <Measured
      name="rank"
      title={<>A {entry}'s rank {at} {followed(shown)}</>}
      sources={{ ranks: lensRank(shown, token, position) }}
      controls={
        <TokenChoices
          search={search}
          label={`${capitalised(entry)} to rank`}
          value={token}
          onPick={(id) => (tracked.value = id)}
        />
      }
    >
      {({ ranks }) => (
        <>
          <p class="lesson">
            <b>
              “<TokenText text={ranks[0].text} />”
            </b>{" "}
            goes from rank {formatCount(ranks[0].rank)} to {formatCount(ranks.at(-1)!.rank)}, of
            {" "}
            {formatCount(vocabulary)}.{leftOut(shown)}
          </p>
          <Chart
            name="rank"
            label={`The ${entry}'s rank after each block`}
            template={rankTemplate}
            values={{
              data: [{
                x: upTo(blocks),
                y: ranks.map(({ rank }) => rank),
                hovertext: ranks.map(({ rank, probability }) =>
                  `rank ${formatCount(rank)}, ${formatPercent(probability, 3)}`
                ),
              }],
              layout: {
                xaxis: blockAxis(blocks),
                yaxis: { range: [Math.log10(vocabulary), -0.1] },
              },
            }}
            height={sized(190, 400)}
            onPick={pickBlock}
          />
        </>
      )}
    </Measured>
  );
}

export function LensPanel({ shown }: PanelProps) {
  return (
    <>
      <LensTable shown={shown} />
      {chancesOf(shown.model) !== "none" && <Rank shown={shown} />}
    </>
  );
}
