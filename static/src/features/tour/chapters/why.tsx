import { askRun } from "../../../api/client.ts";
import { sharesOf, writerName } from "../../../widgets/shares.ts";
import { type Chapter, guesses, logit, predictor, word } from "../chapter.tsx";
import { hasRivals } from "../../../model/task.ts";
import { answerWords } from "../../../model/roles/answers.ts";
import { hasStep } from "../../../model/parts.ts";

export const why: Chapter = {
  title: "Why that word?",
  titled: (model) => `Why that ${answerWords(model).noun}?`,
  suits: hasRivals,
  role: "pattern",
  asksWhy: true,
  says: (model) =>
    "Every head and MLP adds to the stream, so the favourite's lead over the runner-up can be " +
    `shared out among them${hasStep(model, "head_layer") ? ", in this model only roughly" : ""}` +
    ": orange is for it, and blue against. Head 1.0 means head 0 of block 1. " +
    `Click a head to see which tokens it read. “Why this ${
      answerWords(model).noun
    }?” opens this for any text that you type.`,
  async reads(live, abort) {
    const [first, second] = await guesses(live, 2, abort);
    const goal = { position: predictor(live), toward: first.id, against: second.id };
    const shares = sharesOf(await askRun(live.run, "attribution", goal, abort));
    const most = shares.reduce((a, b) => (b.value > a.value ? b : a));
    return (
      <>
        {word(first)} leads {word(second)} by{" "}
        {logit(first.logit - second.logit)}. Of the heads and MLPs, <b>{writerName(most)}</b>{" "}
        does most for it, with {logit(most.value)}.
      </>
    );
  },
};
