import { EditToggle } from "../../../widgets/edit_actions.tsx";
import { headWords } from "../../../selection/edits/words.ts";
import { takesNumbers } from "../../../selection/catalogue.ts";
import { FALLBACK_MODEL } from "../../../selection/run.ts";
import { editOf } from "../../../selection/sweeps/cells.ts";
import { pairFor } from "../../../selection/sweeps/examples.ts";
import { atChance, type Chapter, logit, word } from "../chapter.tsx";
import { finding, isSetUp, measured, NO_TEXT, RunExperiment } from "../experiment.tsx";
import { writes } from "../../../model/task.ts";

export const proof: Chapter = {
  title: "Put that head back",
  suits: writes,
  role: "pattern",
  edits: true,
  says: ({ id, stacks }) =>
    "Each square of the map is an edit that you can make yourself. Only what comes after it is " +
    "computed again, and “Colour by difference” shows the change spread. " +
    (id === FALLBACK_MODEL
      ? "The head found here is an induction head: it copies what followed this byte last time."
      : stacks.length > 1
      ? "Only cross-attention can carry the change from the source to the decoder."
      : takesNumbers(id)
      ? ""
      : "Wang et al. (2022) found in this way which of GPT-2's heads work together on such sentences."),
  async reads({ model, run, recipe }, abort) {
    const [ready, pair] = [finding() && isSetUp(), pairFor(model)];
    if (!pair) return NO_TEXT;
    const runs = ready && await measured(model, abort);
    if (!runs) return "First try every head, to find the one to put back.";
    return (
      <>
        {recipe.edits ? "With the edits" : "With no edit"}, the lead of {word({ text: pair.word })}
        {" "}
        over {word({ text: pair.rival })} is {logit(await runs.lead(run))}, and the best guess is
        {" "}
        {atChance(run.top[0])}.
      </>
    );
  },
  Action() {
    const found = finding();
    if (!found || !isSetUp()) return <RunExperiment />;
    const { row, column } = found.best;
    return (
      <EditToggle edits={editOf(found.swept, 0, row, column)}>
        {`Patch ${headWords(found.target)}`}
      </EditToggle>
    );
  },
};
