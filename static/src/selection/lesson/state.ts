/** From the screen to a view, and back. */

import { batch, computed } from "@preact/signals";
import { isDesign } from "../../api/client.ts";
import { compared } from "../compare.ts";
import { summaryOf } from "../catalogue.ts";
import { flag, linked, readLink, whole, writeLink } from "../linked.ts";
import { modelId, promptText, targetText } from "../run.ts";
import { focus } from "../scene.ts";
import { full, sheet } from "../selection.ts";
import { lineText } from "../../basics/visible.ts";
import { lesson } from "./draft.ts";
import { can } from "../../api/backend.ts";
import { COMPARISON, isComparison, onShow, PLACE, RUN } from "./on_show.ts";
import type { View } from "./views.ts";

/** Whether the editor is open. A lesson's file has none. */
export const editing = linked<boolean>("lesson", false, {
  ...flag,
  parse: (text) => can("author") && flag.parse(text),
});

/** The view being presented, counted from 1. */
export const slide = linked("slide", null, whole);

export const presented = computed((): View | null =>
  lesson.value.views[(slide.value ?? 0) - 1] ?? null
);

/** A modal dialog covers the page, so the lesson must stand in it. */
export const covered = computed(() => sheet.value === "compare" || full.value === "inspector");

/** It names the models and the prompt, where the address leaves them to the server's defaults. */
export function currentLink(): string {
  const [link, run] = [writeLink(), summaryOf(modelId.value)?.state === "ready"];
  if (!run) [...RUN, "swept"].forEach((name) => link.delete(name));
  if (targetText.value === null) ["target", "source_ids"].forEach((name) => link.delete(name));
  link.set("model", modelId.value!);
  if (sheet.value === "compare") link.set("compare", compared.value.join());
  if (run && !link.has("ids") && !link.has("source_ids")) link.set("prompt", promptText.value);
  return onShow(String(link));
}

/** A comparison opens over the page that is `behind` it. */
export function openView(
  { link }: View,
  place: Record<string, string> = {},
  behind = writeLink(),
): void {
  [...PLACE, ...COMPARISON].forEach((name) => behind.delete(name));
  const fields = [...isComparison(link) ? behind : [], ...new URLSearchParams(link)];
  readLink(new URLSearchParams([...fields, ...Object.entries(place)]));
}

/** Whether the presentation was started in the editor, to which it then returns. */
let fromEditor = false;

export function stopPresenting(): void {
  batch(() => {
    if (slide.value === null) return;
    if (fromEditor) editing.value = true;
    [focus.value, slide.value] = [false, null];
  });
}

/** Turning past the last view ends the tour. */
export function present(number: number): void {
  if (slide.value === null) fromEditor = editing.value;
  const view = lesson.value.views[Math.max(1, number) - 1];
  if (view) openView(view, { slide: String(Math.max(1, number)) });
  else stopPresenting();
}

/** One view with nothing to say needs no caption. */
export const hasTour = computed(() => {
  const { views } = lesson.value;
  return views.length > 1 || views.some(({ title, note }) => title || note);
});

const nameOf = (id: string) => isDesign(id) ? "A design" : summaryOf(id)?.name ?? id;

/** Its model and its prompt. */
export function inWords({ link }: View): string {
  const fields = new URLSearchParams(link);
  if (isComparison(link)) {
    return fields.get("compare")?.split(",").map(nameOf).join(" beside ") ?? "A comparison";
  }
  if (fields.get("sheet") === "learn") return `Learn, step ${fields.get("step") ?? 0}`;
  const [name, prompt] = [nameOf(fields.get("model") ?? ""), fields.get("prompt")];
  return [name, fields.has("edits") && "edited", prompt && `“${lineText(prompt)}”`]
    .filter(Boolean).join(", ");
}
