/** The design being edited. Only one that the server accepts becomes the selected model. */

import { batch, computed, signal } from "@preact/signals";
import { fetchModel, isDesign } from "../../api/client.ts";
import type { ModelDescription } from "../../api/types.ts";
import { showModel } from "../../selection/actions.ts";
import { summaryOf } from "../../selection/catalogue.ts";
import { anyText, linked } from "../../selection/linked.ts";
import { resource } from "../../selection/resource.ts";
import { modelId } from "../../selection/run.ts";
import { sheet } from "../../selection/selection.ts";
import { shown } from "../../selection/shown.ts";
import { until } from "../../basics/waiting.ts";
import { type Choices, type Design, sizeIn, SIZES } from "./sizes.ts";
import { addToComparison, compared, describe } from "../../selection/compare.ts";

export const designOf = ({ design }: ModelDescription) => design as Design;

/** A size that is what it would follow to is left empty, so that it goes on following. */
function choicesOf(design: Design): Choices {
  const choices = Object.entries(design).map(([key, value]) => {
    const follows = SIZES.find((size) => size.key === key)?.follows;
    return [key, follows?.value(design) === value ? "" : String(value)];
  });
  return Object.fromEntries(choices);
}

export const startedFrom = linked("from", null, anyText);

/** What the design started from: a preset, or the design in a column of the comparison. */
const origin = computed(() => isDesign(modelId.value ?? "") ? startedFrom.value : modelId.value);

const described = resource((abort) => {
  const id = origin.value;
  return id && (isDesign(id) || summaryOf(id)) ? fetchModel(id, abort) : null;
});
export const original = computed(() =>
  described.value?.id === origin.value ? described.value : null
);

/** The design whose column this one is to take. */
export const replaced = computed(() =>
  compared.value.find((id) => isDesign(id) && id === origin.value)
);

interface Draft {
  /** It holds for as long as this model is selected. */
  over: string;
  choices: Choices;
  refusal?: string;
  unanswered?: boolean;
}

const entered = signal<Draft | null>(null);
const draft = computed(() => entered.value?.over === modelId.value ? entered.value : null);

export const choices = computed(() =>
  draft.value?.choices ?? (shown.value && choicesOf(designOf(shown.value.model)))
);
export const refusal = computed(() => draft.value?.refusal);
export const unanswered = computed(() => draft.value?.unanswered ?? false);

let asking = new AbortController();

export function startFrom(id: string): void {
  discardDraft();
  showModel(id);
}

export function discardDraft(): void {
  asking.abort();
  entered.value = null;
}

/** An emptied size that follows no other goes back to what it started as. */
function idOf(choices: Choices): string {
  const query = new URLSearchParams(choices);
  const { design } = original.value ?? shown.value!.model;
  for (const { key, follows } of SIZES) {
    if (choices[key]) query.set(key, String(sizeIn(choices[key])));
    else if (follows) query.delete(key);
    else query.set(key, String(design[key]));
  }
  return `design?${query}`;
}

export async function choose(key: string, value: string): Promise<void> {
  const [over, next] = [modelId.value!, { ...choices.value, [key]: value }];
  asking.abort();
  const unread = SIZES.find(({ key }) => next[key] && sizeIn(next[key]) === null);
  if (unread) {
    const refusal = `${unread.title} takes a whole number, such as 64 or 50k.`;
    entered.value = { over, choices: next, refusal };
    return;
  }
  entered.value = { over, choices: next, refusal: refusal.value, unanswered: true };
  asking = new AbortController();
  const [id, abort] = [idOf(next), asking.signal];
  const answer = await describe(id, abort);
  if (abort.aborted || modelId.value !== over) return;
  batch(() => {
    entered.value = { over: answer.model ? id : over, choices: next, refusal: answer.refusal };
    if (!answer.model) return;
    startedFrom.value = origin.value;
    showModel(id);
  });
}

/** With the last change, which the server may not have answered yet. */
export async function compareDraft(): Promise<void> {
  await until(() => !unanswered.value);
  if (sheet.value !== "design") return;
  batch(() => {
    addToComparison(modelId.value!, replaced.value);
    if (isDesign(startedFrom.value ?? "")) startedFrom.value = null;
  });
}
