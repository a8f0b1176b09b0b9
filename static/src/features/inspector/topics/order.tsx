/** What a model can still tell of the order, with its positions taken away. */

import type { ModelDescription } from "../../../api/types.ts";
import { upTo } from "../../../basics/arrays.ts";
import { Needs } from "../../../widgets/needs.tsx";
import * as selection from "../../../selection/selection.ts";
import { formatPercent } from "../../../basics/numbers.ts";
import { useLatest, useLoaded } from "../../../widgets/data/loaded.ts";
import { aboutModel } from "../../../widgets/data/sources.ts";
import { BarRow } from "../../../widgets/marks/bar_row.tsx";
import { Options } from "../../../widgets/pickers.tsx";
import { Headline, Measured } from "../../../widgets/section.tsx";
import type { Live } from "../../../selection/inspector.ts";

/** Float32 sums in another order differ by about a tenth of this. */
const ROUNDING = 1e-5;

function leak({ stacks: [first], parts }: ModelDescription, worded: boolean): string {
  if (!first.causal) {
    return "An encoder has no causal mask, so without positions none of its blocks can tell the order.";
  }
  const seen = worded
    ? "“bites” has seen “dog” in one sentence and “man” in the other"
    : "the second token has seen 0 in one and 2 in the other";
  return `Without positions, later blocks can still differ, because the causal mask leaks order: ${seen}, and the next block reads that.${
    parts.find(({ mask }) => mask)?.mask?.window
      ? " So can block 0, if its window is shorter than the text."
      : ""
  }`;
}

export function Order({ shown }: { shown: Live }) {
  const { model } = shown;
  const positions = selection.positions.value;
  const order = aboutModel(
    shown,
    "order",
    { positions },
    "from exploded.analysis.order import order",
    `order(model${positions ? "" : ", positions=False"}).gaps`,
  );
  const [first, second] = useLatest(useLoaded({ order }))?.order.prompts ?? [];
  return (
    <Measured
      name="order"
      title="Take the positions away"
      lesson={first &&
        `“${first}” and “${second}” hold the same tokens. How far apart are the vectors of their last tokens?`}
      sources={{ order }}
      controls={
        <Needs ability="run">
          <Options
            label="Positions"
            options={[[true, "With positions"], [false, "Without"]]}
            value={positions}
            onPick={(on) => (selection.positions.value = on)}
          />
        </Needs>
      }
    >
      {({ order: { gaps, worded } }) => {
        const listed = upTo(gaps.length).filter((block) => block < 3 || block === gaps.length - 1);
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
                />
              ))}
            </ol>
            <p class="footnote">
              {leak(model, worded)} The switch applies to your prompt too.
              {!!shown.recipe.edits?.length && " These two are run without your edits."}
            </p>
          </>
        );
      }}
    </Measured>
  );
}
