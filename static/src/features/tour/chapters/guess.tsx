import type { ModelDescription } from "../../../api/types.ts";
import { Followed } from "../../../widgets/controls/token_text.tsx";
import { formatCount } from "../../../basics/numbers.ts";
import { atChance, type Chapter, guesses, predictor } from "../chapter.tsx";
import { answerWords } from "../../../model/roles/answers.ts";
import { taskOf } from "../../../model/task.ts";
import { predicts } from "../../../model/parts.ts";
import { capitalised } from "../../../basics/visible.ts";

function job(model: ModelDescription): string {
  const { noun } = answerWords(model);
  const gives = noun === "label" ? "guesses a label for" : "works out numbers for";
  return {
    next_token: "guesses what comes next",
    masked_token: "guesses the word under a mask",
    text_label: `${gives} it`,
    token_label: `${gives} each piece of it`,
    none: "gives each piece of it a list of numbers, and predicts nothing",
  }[taskOf(model)];
}

export const guess: Chapter = {
  title: "A machine that guesses",
  titled: (model) => `A machine that ${predicts(model) ? "guesses" : "reads"}`,
  role: ["probabilities", "logits"],
  says: (model) =>
    `${model.name} does one thing: given some text, it ${job(model)}. It is ` +
    `arithmetic on ${formatCount(model.counts.parameters)} stored numbers, its parameters` +
    (model.hub_id
      ? `, which training tuned${predicts(model) ? " until it guessed well" : ""}. `
      : ". ") +
    (model.stacks.length > 1
      ? "Text rises through two towers: an encoder reads the prompt, and a decoder writes the answer."
      : `Text goes in at the bottom of this drawing, and the ${
        predicts(model) ? "guess comes" : "numbers come"
      } out at the top.`),
  async reads(live, abort) {
    const { model, run } = live;
    if (!predicts(model)) {
      return (
        <>
          Here they are <b>{formatCount(model.sizes.channel)}</b> for each of {run.tokens.length}
          {" "}
          tokens.
        </>
      );
    }
    const [best] = await guesses(live, 1, abort);
    return (
      <>
        {capitalised(answerWords(model).at)}{" "}
        <Followed tokens={live.run.tokens} position={predictor(live)} />, its best guess is{" "}
        {atChance(best)}.
      </>
    );
  },
};
