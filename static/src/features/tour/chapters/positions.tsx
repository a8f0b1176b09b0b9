import { followed } from "../../../widgets/controls/token_text.tsx";
import { positions as given } from "../../../selection/selection.ts";
import { type Chapter, guessOf, percent, word } from "../chapter.tsx";

/** The part that shows it, and how it is done. */
const WAYS = {
  learned: [
    "pos_embed",
    "So a second table has a row for each position, and that row is added to the " +
    "token's own. The same token in another place now has another vector.",
  ],
  sinusoidal: [
    "pos_embed",
    "So each position has a fixed row, read off sine waves of many speeds, which is added " +
    "to the token's own. The same token in another place now has another vector.",
  ],
  rotary: [
    "attn.rot_q",
    "So this model turns pairs of each token's numbers, like the hands of a clock, by " +
    "an angle that grows with its position. Two tokens can then tell how far apart they are.",
  ],
  relative: [
    "pos_bias",
    "So this model learns a number for each distance between two tokens, which makes " +
    "one more or less likely to look at the other. Nothing is added to the vectors.",
  ],
  none: [
    "embed",
    "This model is told of no positions, so the only hint is that a token cannot look ahead.",
  ],
};

export const positions: Chapter = {
  title: "Order has to be put in",
  part: ({ spec }) => WAYS[spec.positions][0],
  inEncoder: true,
  block: () => 0,
  shot: { zoom: 2.4, along: 0.8 },
  says: ({ spec }) =>
    "“Dog bites man” is not “man bites dog”, but a token's row is the same wherever it stands. " +
    WAYS[spec.positions][1],
  async reads(live, abort) {
    const best = await guessOf(live, abort);
    return (
      <>
        {followed(live)} is at position <b>{live.position}</b>.{" "}
        {live.recipe.positions === false ? "Without" : "With"} positions, the best guess is{" "}
        {word(best)}, at {percent(best.probability)}.
      </>
    );
  },
  Action: () => (
    <button type="button" class="button" onClick={() => (given.value = !given.value)}>
      {given.value ? "Take them away" : "Give them back"}
    </button>
  ),
};
