/** A logit, split into what each part wrote to the stream. */

import { batch } from "@preact/signals";
import type { Schemas } from "../../api/types.ts";
import { HeadGrid } from "../../panels/inspector/attention/grid.tsx";
import { Legend } from "../../panels/inspector/marks/mosaic.tsx";
import { followed } from "../../panels/inspector/pickers.tsx";
import { Headline, Measured } from "../../panels/inspector/section.tsx";
import { type Live, type PanelProps } from "../../panels/inspector/state.ts";
import * as selection from "../../state/selection.ts";
import { counted } from "../../text/numbers.ts";
import { digits, signedDigits } from "../digits.ts";
import { type Entry, Ledger } from "../ledger.tsx";
import { Word } from "../place.tsx";
import { tracer } from "../starts.ts";
import { goal as chosenGoal } from "../state.ts";
import { GoalChoice } from "./choice.tsx";
import { largestShares, total } from "./shares.ts";
import { logitSplit, type WhyProps } from "./sources.ts";
import { chooseMlp, mlpChosen, Writer } from "./writer.tsx";

const LISTED = 8;

type Split = Schemas["LogitSplit"];

/** Block by block: each head, and then the MLP. */
const writers = ({ heads, mlps }: Split) => heads.flatMap((row, block) => [...row, mlps[block]]);

const largest = (shares: number[]) => Math.max(...shares.map(Math.abs));

function choose({ model }: Live, block: number, column: number): void {
  batch(() => {
    selection.block.value = block;
    chooseMlp(column === model.spec.heads);
    if (column < model.spec.heads) selection.head.value = column;
  });
}

function Sum({ shown, goal }: WhyProps) {
  const { model: { spec }, position, run, recipe } = shown;
  const logit = (id: number) => (
    <button
      type="button"
      class="traces"
      title="Trace this logit"
      onClick={() => tracer(shown, "logits", position)(id)}
    >
      <Word shown={shown} id={id} />
    </button>
  );
  return (
    <Measured
      name="logit-split"
      title={<>After {followed(shown)}</>}
      note="direct effect"
      sources={{ split: logitSplit(shown, goal) }}
      controls={<GoalChoice {...{ shown, goal }} />}
    >
      {({ split }) => {
        const edited = recipe.edits?.length || recipe.positions === false;
        const rows: (Entry | false)[] = [
          { label: "Embedding", value: split.embed },
          "pos_embed" in run.tensors && { label: "Positions", value: split.pos_embed },
          { label: counted(spec.blocks * spec.heads, "head"), value: total(split.heads.flat()) },
          { label: counted(spec.blocks, "MLP"), value: total(split.mlps) },
          split.biases !== 0 && { label: "Biases", value: split.biases },
          Boolean(edited) && { label: "Edits", value: split.edits },
        ];
        return (
          <>
            <Headline value={digits(split.total)}>
              is the logit of {logit(goal.toward)}
              {goal.against !== null && <>{" less that of "}{logit(goal.against)}</>}. Who wrote it?
            </Headline>
            <Ledger
              rows={rows.filter((row) => row !== false)}
              total={{ label: "Sum", value: split.total }}
            />
            <p class="footnote">
              This is the direct effect, with the final norm's scale held fixed. What a part does by
              way of later blocks counts for those.
              {goal.against === null &&
                " Only gaps between logits decide the word, so try it against a rival."}
            </p>
          </>
        );
      }}
    </Measured>
  );
}

function Writers({ shown, goal }: WhyProps) {
  const { blocks, heads } = shown.model.spec;
  const sources = { split: logitSplit(shown, goal) };
  const column = mlpChosen() ? heads : shown.head;
  function entry(place: number) {
    const [block, own] = [Math.floor(place / (heads + 1)), place % (heads + 1)];
    return {
      label: own === heads ? `MLP ${block}` : `head ${block}.${own}`,
      selected: block === shown.block && own === column,
      onPick() {
        choose(shown, block, own);
        document.querySelector(".inspector .writer")!.scrollIntoView({ block: "nearest" });
      },
    };
  }
  return (
    <>
      <Measured
        name="writer-map"
        title="Each head and MLP"
        note="blocks up; click one"
        sources={sources}
      >
        {({ split }) => {
          const range = largest(split.heads.flat()) || largest(split.mlps) || 1;
          return (
            <>
              <HeadGrid
                shown={shown}
                values={Float32Array.from(writers(split))}
                side={1}
                signed={{ range, column, onPick: (block, own) => choose(shown, block, own) }}
                describe={signedDigits}
              />
              <Legend range={range} note="Orange is for the word, and blue against." />
            </>
          );
        }}
      </Measured>
      <Writer {...{ shown, goal }} />
      <Measured
        name="largest-writers"
        title="The largest writers"
        note="click one"
        sources={sources}
      >
        {({ split }) => (
          <Ledger
            rows={largestShares(writers(split), LISTED, "writer", entry)}
            total={{ label: `All ${blocks * (heads + 1)}`, value: total(writers(split)) }}
          />
        )}
      </Measured>
    </>
  );
}

export function WhyView({ shown }: PanelProps) {
  const goal = chosenGoal.value;
  if (!goal) return <p class="section footnote" data-behind>Computing…</p>;
  return (
    <>
      <Sum {...{ shown, goal }} />
      <Writers {...{ shown, goal }} />
    </>
  );
}
