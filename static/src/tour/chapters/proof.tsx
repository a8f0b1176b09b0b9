import { EditToggle } from "../../edits/actions.tsx";
import { FALLBACK_MODEL } from "../../state/run.ts";
import { editOf } from "../../sweeps/cells.ts";
import { type Chapter, percent, word } from "../chapter.tsx";
import { finding, isSetUp, logit, measured, pairFor, RunExperiment } from "../experiment.tsx";

export const proof: Chapter = {
  title: "Put that head back",
  part: () => "attn.pattern",
  edits: true,
  says: ({ id }) =>
    "Each square of the map is an edit that you can make yourself. Only what comes after it is " +
    "computed again, and “Colour by difference” shows the change spread. " +
    (id === FALLBACK_MODEL
      ? "The head found here is an induction head: it copies what followed this byte last time."
      : "Wang et al. (2022) traced GPT-2's circuit for such sentences by patching."),
  async reads({ model, run, recipe }, abort) {
    const [ready, pair] = [finding() && isSetUp(), pairFor(model.id)];
    const runs = ready && await measured(model.id, abort);
    if (!runs) return "First try every head, to find the one to put back.";
    const [best] = run.top;
    return (
      <>
        {recipe.edits ? "With the edits" : "With no edit"}, {word({ text: pair.word })} outscores
        {" "}
        {word({ text: pair.rival })} by {logit(await runs.lead(run))}, and the best guess is{" "}
        {word(best)}, at {percent(best.probability)}.
      </>
    );
  },
  Action() {
    const found = finding();
    if (!found || !isSetUp()) return <RunExperiment />;
    const { block, column } = found.best;
    return (
      <EditToggle edits={editOf(found.swept.recipe, 0, block, column)}>
        {`Patch head ${block}.${column}`}
      </EditToggle>
    );
  },
};
