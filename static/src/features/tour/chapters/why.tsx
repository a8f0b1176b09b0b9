import { askRun } from "../../../api/client.ts";
import { sharesOf, writerName } from "../../../widgets/shares.ts";
import { type Chapter, guesses, logit, predictor, word } from "../chapter.tsx";

export const why: Chapter = {
  title: "Why that word?",
  role: "pattern",
  asksWhy: true,
  says: () =>
    "Every head and MLP adds to the stream, so the favourite's lead over the runner-up can be " +
    "shared out among them: orange is for it, and blue against. Head 1.0 means head 0 of block 1. " +
    "Click a head to see which tokens it read. “Why this word?” opens this for any text that you type.",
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
