/** Which chapter is open, and what it does to the selection. */

import { batch, computed } from "@preact/signals";
import { hasEncoder, sourceOf, towerOf } from "../../model/parts.ts";
import type { ModelDescription } from "../../api/types.ts";
import { tool } from "../../selection/edits/state.ts";
import { stopPresenting } from "../../selection/lesson/state.ts";
import { mode, tab } from "../../selection/inspector.ts";
import { pane } from "../../selection/selection.ts";
import { trueScale } from "../../selection/scene.ts";
import * as selection from "../../selection/selection.ts";
import { pause } from "../../selection/writing.ts";
import { chosenThread, rankedBy, wholeModel } from "../../selection/paths/link.ts";
import { against, askWhy, toward } from "../../selection/trace/state.ts";
import { beforeTour, mark, returnTo } from "./bookmarks.ts";
import { type Chapter, partOf } from "./chapter.tsx";
import { again } from "./chapters/again.tsx";
import { attention } from "./chapters/attention.tsx";
import { depth } from "./chapters/depth.tsx";
import { embedding } from "./chapters/embedding.tsx";
import { guess } from "./chapters/guess.tsx";
import { logits } from "./chapters/logits.tsx";
import { mlp } from "./chapters/mlp.tsx";
import { norms } from "./chapters/norms.tsx";
import { positions } from "./chapters/positions.tsx";
import { proof } from "./chapters/proof.tsx";
import { queries } from "./chapters/queries.tsx";
import { stream } from "./chapters/stream.tsx";
import { suspects } from "./chapters/suspects.tsx";
import { threads } from "./chapters/threads.tsx";
import { tokens } from "./chapters/tokens.tsx";
import { towers } from "./chapters/towers.tsx";
import { why } from "./chapters/why.tsx";
import { stopExperiment, tidyUp } from "./experiment.tsx";
import { shown } from "../../selection/shown.ts";
import { isBare, taskOf } from "../../model/task.ts";

export const CHAPTERS = [
  guess,
  tokens,
  embedding,
  positions,
  stream,
  queries,
  attention,
  mlp,
  depth,
  logits,
  again,
  why,
  suspects,
  proof,
  norms,
  towers,
  threads,
];

/** Those that are true of the model on screen. The address counts in all of them. */
export const chapters = computed(() => {
  const model = shown.value?.model;
  return CHAPTERS.filter(({ suits }) => !model || isBare(model) || (suits?.(model) ?? true));
});

/** The one that the address names, or else the next that suits the model. */
export const chapter = computed((): Chapter | null => {
  const at = (selection.tour.value ?? 0) - 1;
  if (!CHAPTERS[at]) return null;
  return chapters.value.find((own) => CHAPTERS.indexOf(own) >= at) ?? chapters.value.at(-1)!;
});

export const chapterNumber = computed(() => chapters.value.indexOf(chapter.value!) + 1);

/** It counts in `chapters`. Turning past the last ends the tour. */
export function turnTo(to: number): void {
  if (to > chapters.value.length) return leave();
  batch(() => {
    mark(beforeTour);
    selection.tour.value = CHAPTERS.indexOf(chapters.value[Math.max(1, to) - 1]) + 1;
    if (!chapter.value!.edits) tidyUp();
    // One chapter takes them away, and the others assume that they are there.
    selection.positions.value = true;
    stopPresenting();
  });
}

export function leave(): void {
  batch(() => {
    pause();
    stopExperiment();
    returnTo(beforeTour);
  });
}

export function setStage(open: Chapter, model: ModelDescription): void {
  const { inSource, block, points, edits, asksWhy, whole = false } = open;
  batch(() => {
    mark(beforeTour); // A link can open in the middle.
    // The experiment's finding may lie in either tower, or in cross-attention.
    if (!edits || !hasEncoder(model)) selection.part.value = partOf(open, model);
    if (edits) tool.value = "sweep";
    else {
      const { name, blocks } = inSource && sourceOf(model) || towerOf(model);
      if (name && name !== selection.tower.value) {
        [selection.tower.value, selection.position.value] = [name, null];
      }
      selection.block.value = block ? { first: 0, last: blocks - 1 }[block] : null;
      selection.head.value = null;
    }
    // Its chapters are about the answer, which is read at one token.
    if (taskOf(model) === "text_label") selection.position.value = null;
    mode.value = edits ? "edit" : "about";
    if (asksWhy) {
      against.value = null;
      askWhy(null);
    }
    wholeModel.value = whole;
    if (whole) {
      rankedBy.value = "cut";
      toward.value = against.value = chosenThread.value = null;
    }
    selection.full.value = selection.sheet.value = null;
    tab.value = null;
    trueScale.value = false;
    selection.explode.value = 1;
    pane.value = edits || asksWhy ? "inspector" : points === "rail" ? "rail" : "stage";
  });
}
