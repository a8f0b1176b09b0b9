import { hasEncoder, predicts, towerOf } from "../../../model/parts.ts";
import { counted } from "../../../basics/numbers.ts";
import { chosenLens } from "../../../selection/survey.ts";
import { type Chapter, figure, percent, predictor, word } from "../chapter.tsx";

export const depth: Chapter = {
  title: "Block after block",
  suits: predicts,
  role: "stream",
  pick: (streams) => streams.at(-1),
  block: "last",
  points: "rail",
  says: (model) =>
    `The same steps repeat through ${hasEncoder(model) ? "the decoder's " : ""}${
      counted(towerOf(model).blocks, "block")
    }, each with parameters of ` +
    "its own, and each building on what the earlier ones added. We can stop after any block and " +
    "ask for the guess so far. The list of blocks does that: read it from the bottom up.",
  async reads(live, abort) {
    const guesses = await chosenLens()(live.run, predictor(live), abort);
    const last = guesses.at(-1)!;
    const settled = guesses.findLastIndex(({ id }) => id !== last.id) + 1;
    return (
      <>
        After block 0 the guess is {word(guesses[0])}. From block <b>{settled}</b> on it stays{" "}
        {word(last)}, which ends at{" "}
        {last.probability === null ? figure(last.logit) : percent(last.probability)}.
      </>
    );
  },
};
