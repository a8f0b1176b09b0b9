/** What led to one answer, and two edits that prove it. */

import { batch } from "@preact/signals";
import { askRun } from "../../../api/client.ts";
import { counted } from "../../../basics/numbers.ts";
import { asOnePress } from "../../../basics/one_press.ts";
import { hasStep, patternIn, predicts, towerOf } from "../../../model/parts.ts";
import { answerWords } from "../../../model/roles/answers.ts";
import { hasRivals, writes } from "../../../model/task.ts";
import type { Live } from "../../../selection/inspector.ts";
import { behind, progress, refusal } from "../../../selection/paths/measuring.ts";
import { cutThreads, picture } from "../../../selection/paths/picture.ts";
import { noThreads } from "../../../selection/paths/sentences.ts";
import { editOf } from "../../../selection/sweeps/cells.ts";
import { pairFor } from "../../../selection/sweeps/examples.ts";
import { failure } from "../../../selection/sweeps/state.ts";
import { EditToggle } from "../../../widgets/edit_actions.tsx";
import { sharesOf } from "../../../widgets/shares.ts";
import { beforeExperiment, mark } from "../bookmarks.ts";
import {
  atChance,
  type Chapter,
  gets,
  guesses,
  looks,
  predictor,
  type Spot,
  type Tour,
  word,
} from "../chapter.tsx";
import { finding, RunExperiment, tidyUp } from "../experiment.tsx";
import { ANSWER } from "./predicting.tsx";

const question: Chapter = {
  number: 18,
  title: (model) => `Why this ${answerWords(model).noun}?`,
  suits: hasRivals,
  role: ANSWER,
  says: () => "Nobody wrote a rule for this answer, but we can find what led to it.",
  async reads(live, abort) {
    const [first, second] = await guesses(live, 2, abort);
    return <>Why {atChance(first)}, and not {word(second)}?</>;
  },
};

/** The head that adds most to the favourite's lead. */
async function mostHelpful(live: Live, abort: AbortSignal): Promise<Spot> {
  const [{ model, run }, [first, second]] = [live, await guesses(live, 2, abort)];
  const goal = { position: predictor(live), toward: first.id, against: second.id };
  const { block, head, role } = sharesOf(await askRun(run, "attribution", goal, abort))
    .filter(({ role }) => role !== "mlp").reduce((a, b) => (b.value > a.value ? b : a));
  const place = { stack: towerOf(model).name, block };
  return { ...place, head, part: patternIn({ model, ...place }, role !== "attention")!.short };
}

const helper: Chapter = {
  number: 12,
  title: "The head that helps most",
  suits: hasRivals,
  role: "pattern",
  finds: mostHelpful,
  fields: { mode: "trace", trace: "word", toward: null, against: null },
  says: (model) => `Each block's attention has ${counted(model.sizes.head, "head")}.`,
  reads: (live) => (
    <>
      Of them all, this one adds most to the favourite's lead{hasStep(live.model, "head_layer") &&
        ", roughly"}. In it, {looks(live)}.
    </>
  ),
};

/** The answer over the tower. It reads the picture itself, so that it settles with it. */
function Answer() {
  const drawn = picture.value;
  if (refusal.value) return <>{refusal.value}</>;
  return (
    <span data-behind={behind.value}>
      {drawn?.answer.toward && (drawn.threads.length || drawn.shown.recipe.edits
        ? <>{drawn.shown.recipe.edits ? "Edited" : "As it is"}, {gets(drawn.answer.toward)}.</>
        : noThreads(drawn))}
    </span>
  );
}

const WHOLE = { whole: "on", count: "8", toward: null, against: null, thread: null };

const threads: Chapter = {
  number: 17,
  title: "All the blocks at once",
  suits: predicts,
  fields: WHOLE,
  says: () =>
    "Each thread is one head's look at a token. The wider it is, the more it moves the answer at the top.",
  Reads: Answer,
};

function Cut() {
  const [drawn, made] = [picture.value, beforeExperiment.value !== null];
  const best = drawn?.answer.check?.threads.map((at) => drawn.answer.threads[at]) ?? [];
  const ready = progress.value === "settled" && best.length > 0;
  function act() {
    asOnePress();
    if (made) return tidyUp();
    if (!ready) return;
    batch(() => {
      mark(beforeExperiment);
      cutThreads(drawn!, best);
    });
  }
  return (
    <button type="button" class="button" aria-disabled={!made && !ready} onClick={act}>
      {made ? "Mend them" : progress.value === "measuring" ? "Measuring…" : "Cut the threads"}
    </button>
  );
}

const cut: Chapter = {
  number: 19,
  title: "Cut them, and see",
  suits: predicts,
  experiment: "cut",
  fields: { ...WHOLE, thread: "none" },
  says: () => "A picture is no proof. So cut the threads that help most, and run the model again.",
  Reads: Answer,
  Action: Cut,
};

const PATCHING = {
  suits: (model) => writes(model) && !!pairFor(model),
  experiment: "patch",
  fields: { mode: "edit", tool: "sweep" },
} satisfies Partial<Chapter>;

const suspects: Chapter = {
  ...PATCHING,
  number: 13,
  title: "Which head does it?",
  role: "pattern",
  finds: () => finding()?.spot ?? null,
  says: (model) =>
    finding()
      ? "The text is spoilt, and this head's true output does most to repair the answer."
      : "Another test: spoil a text, so that its answer changes. Then give each of the " +
        `${
          counted(model.attentions.length * model.sizes.head, "head")
        } in turn its true output back.`,
  reads: (live) => finding() ? <>In it, {looks(live)}.</> : failure.value,
  Action: RunExperiment,
};

/** The fewest bars that are ever drawn. */
const BARS = 4;

const proof: Chapter = {
  ...PATCHING,
  number: 14,
  title: "Put that head back",
  role: ANSWER,
  says: () =>
    finding()
      ? "Giving one head its true output is called patching. It shows what that head alone does."
      : "Patching gives one head its true output, in a spoilt text. First try every head, to find which.",
  async reads(live, abort) {
    const found = finding();
    if (!found) return failure.value;
    const top = await guesses(live, BARS, abort);
    const own = top.find(({ text }) => text === found.pair.word);
    return (
      <>
        {live.recipe.edits ? "Edited" : "Unpatched"},{" "}
        {own ? <>the true answer {gets(own)}</> : <>the best guess is {atChance(top[0])}</>}.
      </>
    );
  },
  Action() {
    const found = finding();
    if (!found) return <RunExperiment />;
    const { row, column } = found.best;
    return <EditToggle edits={editOf(found.swept, 0, row, column)}>Patch that head</EditToggle>;
  },
};

export const why: Tour = {
  title: "Why this word",
  about: "The threads behind one answer, and edits that prove it",
  chapters: [question, helper, threads, cut, suspects, proof],
};
