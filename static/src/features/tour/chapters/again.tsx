import { hasEncoder } from "../../../model/parts.ts";
import { Followed } from "../../../widgets/controls/token_text.tsx";
import { writtenCount } from "../../../selection/origins.ts";
import { greedy, write } from "../../../selection/writing.ts";
import { counted } from "../../../basics/numbers.ts";
import { atChance, type Chapter, guesses } from "../chapter.tsx";
import { writes } from "../../../model/task.ts";

export const DrawToken = () => (
  <button type="button" class="button" onClick={() => write(1)}>Draw a token</button>
);

export const again: Chapter = {
  title: "Draw one, and go round again",
  suits: writes,
  role: "probabilities",
  points: "tokens",
  says: (model) =>
    `${
      greedy.value
        ? "The likeliest token is taken"
        : "One token is drawn at random, by those chances"
    }, and put on the end of the ${hasEncoder(model) ? "decoder's " : ""}text. Then it ` +
    "starts at the bottom like the others, and the model guesses what follows it. That loop is all " +
    "there is: everything a language model writes is made this way, one token at a time.",
  async reads(live, abort) {
    const { run } = live;
    const [written, last] = [writtenCount.peek(), run.tokens.length - 1];
    const [best] = await guesses({ ...live, position: last }, 1, abort);
    return (
      <>
        {written > 0
          ? (
            <>
              <b>{counted(written, "token")}</b> written, ending in{" "}
              <Followed tokens={run.tokens} position={last} />.
            </>
          )
          : "Nothing is written yet."} The favourite for the next draw is {atChance(best)}.
      </>
    );
  },
  Action: DrawToken,
};
