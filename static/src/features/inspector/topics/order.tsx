/** What a model can still tell of the order, with its positions taken away. */

import { blockCount, hasEncoder } from "../../../model/parts.ts";
import type { ModelDescription } from "../../../api/types.ts";
import { distance, lengthOf, row, upTo } from "../../../basics/arrays.ts";
import { Needs } from "../../../widgets/needs.tsx";
import * as selection from "../../../selection/selection.ts";
import { formatPercent } from "../../../basics/numbers.ts";
import { ofRecipe } from "../../../widgets/data/sources.ts";
import { BarRow } from "../../../widgets/marks/bar_row.tsx";
import { Options } from "../../../widgets/pickers.tsx";
import { Headline, Measured } from "../../../widgets/section.tsx";
import type { Live } from "../../../selection/inspector.ts";

const SENTENCES = ["The dog bites the man.", "The man bites the dog."];
/** For a model that reads no English. */
const IDS = [[0, 1, 2, 3], [2, 1, 0, 3]];
/** Float32 sums in another order differ by about a tenth of this. */
const ROUNDING = 1e-5;

function leak(model: ModelDescription, worded: boolean): string {
  if (hasEncoder(model)) {
    return "This is the encoder. It has no mask, so without positions none of its blocks can tell the order.";
  }
  const seen = worded
    ? "“bites” has seen “dog” in one sentence and “man” in the other"
    : "the second token has seen 0 in one and 2 in the other";
  return `Without positions, later blocks can still differ, because the causal mask leaks order: ${seen}, and the next block reads that.${
    model.spec.windows?.[0] ? " So can block 0, if its window is shorter than the text." : ""
  }`;
}

export function Order({ shown }: { shown: Live }) {
  const { model } = shown;
  const stack = hasEncoder(model) ? "encoder" : null;
  const [blocks, worded] = [blockCount(model, stack), /\p{L}/u.test(model.prompt)];
  const prompts = worded ? SENTENCES.map((prompt) => ({ prompt })) : IDS.map((ids) => ({ ids }));
  const [first, second] = worded ? SENTENCES : IDS.map((ids) => ids.join(" "));
  const name = `${stack ? `${stack}.` : ""}blocks.*.resid_post`;
  const positions = selection.positions.value;
  const [one, other] = prompts.map((prompt) =>
    ofRecipe(shown, { model: model.id, ...prompt, positions }, name, ":,-1")
  );
  return (
    <Measured
      name="order"
      title="Take the positions away"
      lesson={`“${first}” and “${second}” hold the same tokens. How far apart are the vectors of their last tokens?`}
      sources={{ one, other }}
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
      {({ one, other }) => {
        const gaps = upTo(blocks)
          .map((block) => distance(row(one, block), row(other, block)) / lengthOf(row(one, block)));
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
