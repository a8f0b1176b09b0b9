import { fetchLens } from "../../../api/client.ts";
import { counted } from "../../../basics/numbers.ts";
import { type Chapter, percent, predictor, word } from "../chapter.tsx";

export const depth: Chapter = {
  title: "Block after block",
  part: () => "resid_post",
  block: ({ spec }) => spec.blocks - 1,
  points: "rail",
  says: ({ spec }) =>
    `The same steps repeat through ${spec.encoder_blocks ? "the decoder's " : ""}${
      counted(spec.blocks, "block")
    }, each with parameters of ` +
    "its own, and each building on what the earlier ones added. We can stop after any block and " +
    "ask for the guess so far. The list of blocks does that: read it from the bottom up.",
  async reads(live, abort) {
    const guesses = await fetchLens(live.run, predictor(live), abort);
    const last = guesses.at(-1)!;
    const settled = guesses.findLastIndex(({ id }) => id !== last.id) + 1;
    return (
      <>
        After block 0 the guess is {word(guesses[0])}. From block <b>{settled}</b> on it stays{" "}
        {word(last)}, which ends at {percent(last.probability)}.
      </>
    );
  },
};
