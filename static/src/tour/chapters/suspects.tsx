import { FALLBACK_MODEL } from "../../state/run.ts";
import { counted } from "../../text/numbers.ts";
import { type Chapter, word } from "../chapter.tsx";
import { finding, logit, measured, pairFor, RunExperiment } from "../experiment.tsx";

export const suspects: Chapter = {
  title: "Which head does it?",
  part: () => "attn.pattern",
  edits: true,
  says: ({ id, spec }) =>
    `Now an experiment. After “${pairFor(id).source}” should come ` +
    (id === FALLBACK_MODEL
      ? "4. Spoil the text, by jumbling its first half so that 9 follows Z. "
      : "Mary. Spoil the text, by changing the second John to Mary. ") +
    `Then put back each of the ${counted(spec.blocks * spec.heads, "head")} from the true run, ` +
    "one at a time.",
  async reads({ model }, abort) {
    const [found, pair] = [finding(), pairFor(model.id)];
    const runs = await measured(model.id, abort);
    if (!runs) return "This model splits those names into several tokens. Try GPT-2.";
    const [clean, spoilt] = await Promise.all([runs.lead(runs.clean), runs.lead(runs.spoilt)]);
    return (
      <>
        {word({ text: pair.word })} outscores {word({ text: pair.rival })} by {logit(clean)}, and by
        {" "}
        {logit(spoilt)} once spoilt. {found && (
          <>
            Head <b>{found.best.block}.{found.best.column}</b> brings it to{" "}
            {logit(found.best.value)}, further than any other.
          </>
        )}
      </>
    );
  },
  Action: RunExperiment,
};
