/** Changes to the selection that touch more than one of its signals. */

import { batch, effect } from "@preact/signals";
import { appendText } from "../text/append.ts";
import { download, summaryOf } from "./catalogue.ts";
import { within } from "./choose.ts";
import { FALLBACK_MODEL, modelId, promptText } from "./run.ts";
import * as selection from "./selection.ts";
import { shown } from "./shown.ts";

/** Show a model, keeping the prompt and the followed position. It downloads nothing. */
export function showModel(id: string): void {
  if (id === modelId.value) {
    selection.model.value = id;
    return;
  }
  const before = promptText.value;
  batch(() => {
    selection.model.value = id;
    // Neither means anything in another model.
    selection.ids.value = null;
    selection.head.value = null;
    // Until the user types, each model opens on its own prompt.
    if (promptText.value !== before) selection.position.value = null;
  });
}

/** Show a model, and fetch its weights if they are missing. */
export function runModel(id: string): void {
  showModel(id);
  const state = summaryOf(id)?.state;
  if (state === "absent" || state === "failed") download(id);
}

/** When the default model takes over from the fallback, it opens on its own first screen. */
export function startAfreshOnArrival(): void {
  let waiting = false;
  effect(() => {
    const [id, chosen] = [modelId.value, selection.model.value !== null];
    if (waiting && !chosen && id !== FALLBACK_MODEL) {
      selection.block.value = selection.position.value = selection.head.value = null;
    }
    waiting = !chosen && id === FALLBACK_MODEL;
  });
}

export function typePrompt(text: string): void {
  batch(() => {
    selection.prompt.value = text;
    selection.ids.value = null;
    selection.position.value = null;
  });
}

/** Append the likeliest token by its id: the longer text might tokenise differently. */
export function appendLikeliest(): void {
  const run = shown.value!.run!;
  const [likeliest] = run.top;
  batch(() => {
    typePrompt(appendText(promptText.value, likeliest.text));
    selection.model.value = run.model;
    selection.ids.value = [...run.tokens, likeliest].map((token) => token.id);
  });
}

/** Put this token after the followed one, in place of whatever came after. */
export function force(id: number): void {
  const { run, position } = shown.value!;
  batch(() => {
    selection.model.value = run!.model;
    selection.ids.value = [...run!.tokens.slice(0, position + 1).map((token) => token.id), id];
    selection.position.value = null;
  });
}

/** Move to a neighbouring block or token. Steps add up even before the screen has caught up. */
export function step(axis: "block" | "position", by: number): void {
  if (!shown.value) return;
  const { model, run, [axis]: onScreen } = shown.value;
  const count = axis === "block" ? model.spec.blocks : run?.tokens.length;
  if (!count) return;
  selection[axis].value = within(within(selection[axis].value ?? onScreen, count) + by, count);
}
