import { askRun } from "../../api/client.ts";
import { formatCount } from "../../text/numbers.ts";
import { type Chapter, percent, token, word } from "../chapter.tsx";

export const guess: Chapter = {
  title: "A machine that guesses",
  part: () => "probs",
  says: ({ name, counts }) =>
    `${name} does one thing: given some text, it guesses what comes next. It is a fixed recipe of ` +
    `arithmetic on ${
      formatCount(counts.parameters)
    } stored numbers, its parameters. Text goes in ` +
    "at the bottom of this drawing and the guess comes out at the top. We will follow it up.",
  async reads(live, abort) {
    const [best] = await askRun(live.run, "top", { position: live.position, count: 1 }, abort);
    return <>After {token(live)}, its best guess is {word(best)}, at {percent(best.probability)}.
    </>;
  },
};
