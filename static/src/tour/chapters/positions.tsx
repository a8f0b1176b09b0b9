import { askRun } from "../../api/client.ts";
import { positions as given } from "../../state/selection.ts";
import { type Chapter, percent, token, word } from "../chapter.tsx";

const LEARNED = "So a second table has a row for each position, and that row is added to the " +
  "token's own. The same token in another place now has another vector.";
const ROTARY = "So this model turns pairs of each token's numbers, like the hands of a clock, by " +
  "an angle that grows with its position. Two tokens can then tell how far apart they are.";

export const positions: Chapter = {
  title: "Order has to be put in",
  part: ({ spec }) => (spec.positions === "rotary" ? "attn.rot_q" : "pos_embed"),
  block: () => 0,
  shot: { zoom: 2.4, along: 0.8 },
  says: ({ spec }) =>
    "“Dog bites man” is not “man bites dog”, but a token's row is the same wherever it stands. " +
    (spec.positions === "rotary" ? ROTARY : LEARNED),
  async reads(live, abort) {
    const [best] = await askRun(live.run, "top", { position: live.position, count: 1 }, abort);
    return (
      <>
        {token(live)} is at position <b>{live.position}</b>.{" "}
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
