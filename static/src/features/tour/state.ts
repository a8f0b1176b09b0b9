/** Which chapter is open, and what it does to the selection. */

import { batch, computed } from "@preact/signals";
import type { ModelDescription } from "../../api/types.ts";
import { sourceOf, towerOf } from "../../model/parts.ts";
import { isBare, taskOf } from "../../model/task.ts";
import { summaryOf } from "../../selection/catalogue.ts";
import { stopPresenting } from "../../selection/lesson/state.ts";
import { readFields, writeLink } from "../../selection/linked.ts";
import { modelId } from "../../selection/run.ts";
import * as selection from "../../selection/selection.ts";
import { shown } from "../../selection/shown.ts";
import { pause } from "../../selection/writing.ts";
import { beforeExperiment, beforeTour, mark, returnTo } from "./bookmarks.ts";
import type { Chapter, Tour } from "./chapter.tsx";
import { stopExperiment, tidyUp } from "./experiment.tsx";
import { openModel } from "./switch.tsx";
import { designs } from "./tours/designs.tsx";
import { learning } from "./tours/learning.tsx";
import { predicting } from "./tours/predicting.tsx";
import { why } from "./tours/why.tsx";

const TOURS = [predicting, why, learning, designs];
const CHAPTERS = TOURS.flatMap(({ chapters }) => chapters);
/** Links hold the numbers of chapters that are now part of another. */
const MERGED: Record<number, number> = { 3: 2 };

/** Each with those of its chapters that are true of the model on screen. */
export const tours = computed((): Tour[] => {
  const model = shown.value?.model;
  const suit = ({ suits }: Chapter) => !model || isBare(model) || (suits?.(model) ?? true);
  return TOURS.map((tour) => ({ ...tour, chapters: tour.chapters.filter(suit) }))
    .filter(({ chapters }) => chapters.length);
});

/** The one that the address names, or else the nearest before it that suits the model. */
export const chapter = computed((): Chapter | null => {
  const named = MERGED[selection.tour.value!] ?? selection.tour.value;
  const at = CHAPTERS.findIndex(({ number }) => number === named);
  const suited = tours.value.flatMap(({ chapters }) => chapters);
  return CHAPTERS.slice(0, at + 1).findLast((own) => suited.includes(own)) ?? null;
});

export const tour = computed(() =>
  tours.value.find(({ chapters }) => chapters.includes(chapter.value!))
);

export const chapterNumber = computed(() =>
  (tour.value?.chapters.indexOf(chapter.value!) ?? 0) + 1
);

export function open(next: Chapter): void {
  const last = chapter.value;
  if (next === last) return;
  batch(() => {
    mark(beforeTour);
    if (!next.experiment || next.experiment !== last?.experiment) tidyUp(!last?.visits);
    selection.tour.value = next.number;
    stopPresenting();
    pause();
    const visited = summaryOf(next.visits?.() ?? null);
    if (!visited || visited.id === modelId.value) return;
    mark(beforeExperiment);
    openModel(visited.id);
  });
}

/** It counts within the open tour, which a turn past the last chapter ends. */
export function turnTo(to: number): void {
  const next = tour.value!.chapters[Math.max(1, to) - 1];
  if (next) open(next);
  else leave();
}

export function leave(): void {
  batch(() => {
    pause();
    stopExperiment();
    returnTo(beforeTour);
  });
}

/** The fields that decide what the stage shows. Unless a chapter sets one, it is at its default. */
const STAGE = [
  ...["sheet", "whole", "by", "scale", "difference"],
  ...["histogram", "threads", "plates", "training"],
];
const TIDIED = ["mode", "tab", "full", "pane", "explode", "view", "first", "key", "unit", "expert"];

export function isStaged({ fields }: Chapter): boolean {
  const link = writeLink();
  return STAGE.every((name) => link.get(name) === (fields?.[name] ?? null));
}

export function setStage({ inSource, block, fields }: Chapter, model: ModelDescription): void {
  batch(() => {
    mark(beforeTour); // A link can open in the middle.
    const plain = Object.fromEntries([...STAGE, ...TIDIED].map((name) => [name, null]));
    readFields(Object.entries({ ...plain, focus: "on", ...fields }));
    const { name, blocks } = inSource && sourceOf(model) || towerOf(model);
    if (name && name !== selection.tower.value) {
      [selection.tower.value, selection.position.value] = [name, null];
    }
    selection.block.value = block ? { first: 0, last: blocks - 1 }[block] : null;
    selection.head.value = null;
    // Its chapters are about the answer, which is read at one token.
    if (taskOf(model) === "text_label") selection.position.value = null;
  });
}
