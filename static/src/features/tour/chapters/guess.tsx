import { Followed } from "../../../widgets/controls/token_text.tsx";
import { formatCount } from "../../../basics/numbers.ts";
import { atChance, type Chapter, guesses, predictor } from "../chapter.tsx";

export const guess: Chapter = {
  title: "A machine that guesses",
  role: "probabilities",
  says: ({ name, counts, stacks, hub_id }) =>
    `${name} does one thing: given some text, it guesses what comes next. It is ` +
    `arithmetic on ${formatCount(counts.parameters)} stored numbers, its parameters` +
    (hub_id ? ", which training tuned until it guessed well. " : ". ") +
    (stacks.length > 1
      ? "Text rises through two towers: an encoder reads the prompt, and a decoder writes the answer."
      : "Text goes in at the bottom of this drawing, and the guess comes out at the top."),
  async reads(live, abort) {
    const [best] = await guesses(live, 1, abort);
    return (
      <>
        After <Followed tokens={live.run.tokens} position={predictor(live)} />, its best guess is
        {" "}
        {atChance(best)}.
      </>
    );
  },
};
