import { headWords } from "../../../selection/edits/words.ts";
import { pairFor } from "../../../selection/sweeps/examples.ts";
import { counted } from "../../../basics/numbers.ts";
import { capitalised } from "../../../basics/visible.ts";
import { type Chapter, logit, word } from "../chapter.tsx";
import { finding, measured, NO_TEXT, RunExperiment } from "../experiment.tsx";
import { writes } from "../../../model/task.ts";

export const suspects: Chapter = {
  title: "Which head does it?",
  suits: writes,
  role: "pattern",
  edits: true,
  says(model) {
    const pair = pairFor(model);
    if (!pair) return NO_TEXT;
    const { source, target, word, spoilt } = pair;
    return `Now an experiment. After “${source}”${
      target ? `, with “${target}” written,` : ""
    } should come ${word.trim()}. ` +
      `Spoil the text, by ${spoilt}. Then let each of the ` +
      `${counted(model.attentions.length * model.sizes.head, "head")} in turn write what it ` +
      "wrote for the true text. That is called patching.";
  },
  async reads({ model }, abort) {
    const [found, pair] = [finding(), pairFor(model)];
    if (!pair) return null;
    const runs = await measured(model, abort);
    if (!runs) return "This model splits those words into several tokens, so try another.";
    const [clean, spoilt] = await Promise.all([runs.lead(runs.clean), runs.lead(runs.spoilt)]);
    return (
      <>
        The lead of {word({ text: pair.word })} over {word({ text: pair.rival })} is{" "}
        {logit(clean)}, and {logit(spoilt)} once spoilt. {found && (
          <>
            <b>{capitalised(headWords(found.target))}</b> brings it to{" "}
            {logit(found.best.value)}, further than any other.
          </>
        )}
      </>
    );
  },
  Action: RunExperiment,
};
