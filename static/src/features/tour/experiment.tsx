/** The experiment that two chapters share: a prompt, and a spoilt one. */

import { batch } from "@preact/signals";
import { withRole } from "../../model/parts.ts";
import { showModel } from "../../selection/actions.ts";
import type { Live } from "../../selection/inspector.ts";
import { modelId } from "../../selection/run.ts";
import { bos, chat, edits, positions, tour } from "../../selection/selection.ts";
import { shown } from "../../selection/shown.ts";
import { isRunOf, targetAt } from "../../selection/sweeps/cells.ts";
import { chooseHeads } from "../../selection/sweeps/choices.ts";
import { openExamples, pairFor, renamed } from "../../selection/sweeps/examples.ts";
import { mapOf, ranked } from "../../selection/sweeps/map.ts";
import * as sweep from "../../selection/sweeps/state.ts";
import { SweepButton } from "../../widgets/sweep_progress.tsx";
import { beforeExperiment, mark, returnTo } from "./bookmarks.ts";

/** The head that restores most, while the experiment's spoilt text is on screen. */
export function finding() {
  const [swept, { model, recipe }] = [sweep.swept.value, shown.value!];
  if (swept?.recipe.kind !== "patch_heads" || swept.recipe.edits) return null;
  const { prompt, source, toward, against } = swept.recipe.pairs[0];
  const example = pairFor(model);
  if (!example || typeof toward !== "string" || typeof against !== "string") return null;
  const pair = renamed(example, toward, against);
  const same = prompt === pair.prompt && source?.prompt === pair.source && toward === pair.word &&
    against === pair.rival;
  if (!same || !isRunOf(swept, 0, recipe)) return null;
  const best = ranked(mapOf(swept, 0)).reduce((a, b) => (b.change > a.change ? b : a));
  const target = targetAt(swept, best.row, best.column);
  const part = withRole(target, "pattern", target.sublayer)!.short;
  const spot = { stack: target.stack, block: target.block, head: best.column, part };
  return { swept, best, pair, spot };
}

export function stopExperiment(): void {
  if (beforeExperiment.value !== null) sweep.cancel();
}

/** Go back to what the experiment interrupted. A model that the user has chosen since stays. */
export function tidyUp(keepsModel = true): void {
  if (beforeExperiment.value === null) return;
  const model = modelId.value!;
  batch(() => {
    stopExperiment();
    returnTo(beforeExperiment, "tour", "before_tour");
    if (keepsModel && model !== modelId.value) showModel(model);
  });
}

function run(): void {
  const [{ model }, asked] = [shown.value!, tour.value];
  openExamples(model, async ([pair]) => {
    if (tour.value !== asked) return;
    batch(() => {
      mark(beforeExperiment);
      [edits.value, bos.value, positions.value] = [[], null, true];
      chat.value = model.chat ? false : null;
      sweep.setUp(pair);
      chooseHeads();
    });
    await sweep.start();
  });
}

export const RunExperiment = () => (
  <SweepButton shown={shown.value as Live} start={run}>
    Try every head
  </SweepButton>
);
