import { hasEncoder, towerOf } from "../../../model/parts.ts";
import { indexOfLargest } from "../../../basics/arrays.ts";
import { Followed, followed } from "../../../widgets/controls/token_text.tsx";
import { headWeights } from "../../../selection/shown.ts";
import { type Chapter, percent } from "../chapter.tsx";

export const attention: Chapter = {
  title: "Paying attention",
  role: "pattern",
  inSource: true,
  shot: { turn: 12, tilt: 16 },
  says: (model) =>
    (hasEncoder(model)
      ? "The encoder looks both ways, and a mask keeps the decoder from looking ahead. "
      : !towerOf(model).causal
      ? "A token may look at every token, before it and after it. "
      : "A token may look at itself and back, never ahead: that rule is the mask. ") +
    "A formula, softmax, turns its scores into shares that " +
    "add up to 100%, and it takes in that share of each token's value. Each thread is one share. " +
    `All this is one head. A block has ${model.sizes.head}, one colour each, to look for different things.`,
  reads(live) {
    const weights = headWeights(live);
    const best = indexOfLargest(weights);
    return (
      <>
        In head {live.head}, {followed(live)} gives {percent(weights[best])} to{" "}
        <Followed tokens={live.keys} position={best} />. {best === 0 && live.mask
          ? "Heads with nothing to fetch often rest on the first token."
          : "Pick another head in the side panel to compare."}
      </>
    );
  },
};
