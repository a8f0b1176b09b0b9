/** The edits in force, and the run that they are measured against. */

import { batch, computed } from "@preact/signals";
import { streamRun } from "../../api/client.ts";
import { asOnePress } from "../../basics/one_press.ts";
import { linked, oneOf, typedText } from "../linked.ts";
import { resource } from "../resource.ts";
import { outcome, recipe, withoutEdits } from "../run.ts";
import { edits, head } from "../selection.ts";
import { shown, shownRun } from "../shown.ts";
import { type Edit, type Found, switchedOff, targetOf } from "./edit.ts";
import { spelled } from "./link.ts";

export { edits };

/** Colour the scene by its difference from another model's run, or else from `baseline`. */
export const difference = linked("difference", false);

export const TOOLS = ["off", "steer", "patch", "any", "sweep"] as const;
export const tool = linked("tool", "off", oneOf(...TOOLS));

/** The second prompt, which patches and sweeps take their values from. */
export const source = linked<string>("source", "", typedText);

const unedited = resource((abort) => {
  const { recipe, run } = outcome.value ?? {};
  if (!run || !recipe?.edits) return null;
  return streamRun(withoutEdits(recipe), abort).then((baseline) => ({ run, baseline }));
});

/** The run on screen without its edits. `null` with none, and until it has arrived. */
export const baseline = computed(() =>
  unedited.value?.run === shownRun.value ? unedited.value.baseline : null
);

/** An edit is the same wherever the text has grown to. */
const identity = (edit: Edit) => spelled([{ ...edit, length: undefined }]);
const among = (list: Edit[], edit: Edit) => list.map(identity).includes(identity(edit));

export const inForce = (some: Edit[]) => some.every((edit) => among(edits.value, edit));

/** These are in force, in this order, and no others. */
export const areOnly = (some: Edit[]) =>
  String(edits.value.map(identity)) === String(some.map(identity));

export function replaceAll(some: Edit[]): void {
  batch(() => {
    edits.value = some;
    // Left to itself the page picks the busiest head, which an edit can change.
    head.value ??= shown.value?.head ?? null;
  });
}

export function add(some: Edit[]): void {
  replaceAll([...edits.value, ...some]);
}

/** Make these edits, or undo them if they are all in force. */
export function toggle(some: Edit[]): void {
  asOnePress();
  if (inForce(some)) edits.value = edits.value.filter((edit) => !among(some, edit));
  else add(some.filter((edit) => !among(edits.value, edit)));
}

/** Undo these very entries of the list. */
export function undo(some: Edit[]): void {
  asOnePress();
  edits.value = edits.value.filter((edit) => !some.includes(edit));
}

/** Cuts a thread, or mends it if it is cut. */
export function cutThread(block: number, head: number, query: number, key: number): void {
  toggle(switchedOff({ ...shown.value!, kind: "thread", block, head, query, key }));
}

export type Thread = Found & Record<"head" | "query" | "key", number>;

/** Why the run on screen leaves out any of these entries of the list. */
export function whyLeftOut(some: Edit[]): string | undefined {
  const { refusal } = shown.value ?? {};
  if (refusal?.recipe !== recipe.value) return;
  return some.map((edit) => refusal.unfit.get(edits.value.indexOf(edit))).find(Boolean);
}

const applied = computed(() => shown.value?.recipe.edits);

/** In the run on screen. */
export const cutThreads = computed((): Thread[] =>
  (applied.value ?? []).flatMap(({ kind, name, index = "" }) => {
    const target = kind === "zero" ? targetOf(shown.peek()!.model, { name, index }) : null;
    return target?.kind === "thread" ? [target as Thread] : [];
  })
);
