/** The ways between Learn and the rest of the page. */

import { batch } from "@preact/signals";
import { backend } from "../../api/backend.ts";
import { fetchModel, stepIn, stepModel } from "../../api/models.ts";
import { typePrompt } from "../../selection/actions.ts";
import { introduce } from "../../selection/catalogue.ts";
import * as link from "../../selection/learn/link.ts";
import { LEARNING } from "../../selection/lesson/on_show.ts";
import { readLink, writeLink } from "../../selection/linked.ts";
import { modelId } from "../../selection/run.ts";
import { focus } from "../../selection/scene.ts";
import * as selection from "../../selection/selection.ts";
import { pause } from "../../selection/writing.ts";

/** On the step that the page has open, if it has one. */
export function openLearn(): void {
  const opened = stepIn(modelId.value);
  const settings = opened && link.settingsIn(opened.run);
  batch(() => {
    pause();
    if (settings) [link.training.value, link.step.value] = [settings, opened.number];
    link.slowly.value = selection.full.value = selection.tour.value = null;
    [selection.sheet.value, focus.value] = ["learn", false];
  });
}

export const leaveLearn = () => void (selection.sheet.value = null);

/** What stays when the rest of the selection is replaced. */
export const isLearnField = (name: string) => [...LEARNING, "lesson", "flat"].includes(name);
export const learnFields = () => [...writeLink()].filter(([name]) => isLearnField(name));

/** A lesson's file has the model of each view's own step, and no other. */
export const canOpen = (run: string, step: number) =>
  backend.holds(`models/${stepModel(run, step)}`);

/** Described first, so that the page does not pass through its blueprint. */
export async function describeStep(run: string, step: number): Promise<string> {
  const model = await fetchModel(stepModel(run, step));
  introduce(model);
  return model.id;
}

/** Edits and the view are kept from another step of the same run, and from no other model. */
export async function openStep(run: string, step: number, prompt: string, heads: number[]) {
  const id = await describeStep(run, step);
  if (!link.learning.value) return;
  batch(() => {
    if (stepIn(modelId.value)?.run !== run) {
      readLink(new URLSearchParams(learnFields()));
      [selection.block.value, selection.head.value] = [heads.length - 1, heads.at(-1)!];
    }
    selection.model.value = id;
    typePrompt(prompt);
    leaveLearn();
  });
}
