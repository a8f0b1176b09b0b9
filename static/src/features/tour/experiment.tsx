/** The experiment that two chapters share: a prompt, and a spoilt one. */

import { batch } from "@preact/signals";
import { askRun, streamRun } from "../../api/client.ts";
import type { ModelDescription, RunSummary } from "../../api/types.ts";
import { tool } from "../../selection/edits/state.ts";
import type { Live } from "../../selection/inspector.ts";
import { showModel } from "../../selection/actions.ts";
import { modelId, wrapping } from "../../selection/run.ts";
import { shown } from "../../selection/shown.ts";
import { selectCell, targetAt } from "../../selection/sweeps/cells.ts";
import { chooseHeads } from "../../selection/sweeps/choices.ts";
import { pairFor } from "../../selection/sweeps/examples.ts";
import { mapOf, ranked } from "../../selection/sweeps/map.ts";
import { SweepButton } from "../../widgets/sweep_progress.tsx";
import * as sweep from "../../selection/sweeps/state.ts";
import { beforeExperiment, beforeTour, mark, returnTo } from "./bookmarks.ts";
import { openExample } from "./examples.tsx";

export const NO_TEXT =
  "This experiment needs a model that reads text, and this one has no tokenizer.";

const shownPair = () => shown.value && pairFor(shown.value.model);

/** The true prompt's run and the spoilt one's, and by how much any run prefers word to rival. */
export async function measured(model: ModelDescription, abort: AbortSignal) {
  const pair = pairFor(model)!;
  const run = (prompt: string, target = pair.target) =>
    streamRun({ model: model.id, prompt, target }, abort);
  const [clean, spoilt] = await Promise.all([run(pair.source), run(pair.prompt)]);
  // A source does not hold the words of its translation.
  const { tokens } = pair.target
    ? await run(pair.source, pair.target + pair.word + pair.rival)
    : { tokens: [...clean.tokens, ...spoilt.tokens] };
  const [word, rival] = [pair.word, pair.rival].map((text) =>
    tokens.find((token) => token.text === text)
  );
  if (!word || !rival) return null;
  const goal = { toward: word.id, against: rival.id };
  const lead = async (run: RunSummary) => await askRun(run, "measure", goal, abort) ?? NaN;
  return { clean, spoilt, lead };
}

/** The head that restores most, once the experiment's own sweep has run. */
export function finding() {
  const swept = sweep.swept.value;
  if (swept?.recipe.kind !== "patch_heads" || swept.recipe.edits) return null;
  const [{ prompt, target, source, toward, against }, own] = [
    swept.recipe.pairs[0],
    shownPair(),
  ];
  const same = own && (target ?? undefined) === own.target && prompt === own.prompt &&
    source?.prompt === own.source && toward === own.word &&
    against === own.rival;
  if (!same) return null;
  const best = ranked(mapOf(swept, 0)).reduce((a, b) => (b.change > a.change ? b : a));
  return { swept, best, target: targetAt(swept, best.row, best.column) };
}

/** Whether the spoilt prompt is on screen, and in no chat template. */
export function isSetUp(): boolean {
  const [{ prompt, target }, pair] = [shown.value!.recipe, shownPair()];
  return prompt === pair?.prompt && (target ?? undefined) === pair?.target && !wrapping.value.chat;
}

export function stopExperiment(): void {
  if (beforeExperiment.value !== null) sweep.cancel();
}

/** The other chapters are about what the experiment interrupted, on the model chosen since. */
export function tidyUp(): void {
  if (beforeExperiment.value === null) return;
  const model = modelId.value!;
  stopExperiment();
  returnTo(beforeExperiment, "tour", "before_tour");
  if (model !== modelId.value) showModel(model);
}

async function run(): Promise<void> {
  const pair = shownPair()!;
  batch(() => {
    mark(beforeTour);
    mark(beforeExperiment);
    openExample({ prompt: pair.prompt, role: "pattern" });
    sweep.setUp(pair);
    chooseHeads();
    tool.value = "sweep";
  });
  const found = await sweep.start() && finding();
  if (found) selectCell(found.swept, found.best.row, found.best.column);
}

export const RunExperiment = () =>
  shownPair() && <SweepButton shown={shown.value as Live} start={run}>Try every head</SweepButton>;
