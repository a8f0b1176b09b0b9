/** Changes to the selection that touch more than one of its signals. */

import { batch, effect } from "@preact/signals";
import { shortName, type Stack } from "../api/parts.ts";
import { keptInPlace } from "../edits/edit.ts";
import { download, summaryOf } from "./catalogue.ts";
import { within } from "./choose.ts";
import { spans } from "./origins.ts";
import { chatting, FALLBACK_MODEL, modelId, promptText } from "./run.ts";
import * as selection from "./selection.ts";
import { shown } from "./shown.ts";

/** Show a model, keeping the prompt and the followed position. It downloads nothing. */
export function showModel(id: string): void {
  if (id === modelId.value) {
    selection.model.value = id;
    return;
  }
  const [before, wrapped] = [promptText.value, chatting.value];
  batch(() => {
    selection.model.value = id;
    // None of these means anything in another model.
    dropWritten();
    selection.head.value = selection.chat.value = selection.bos.value = null;
    // Until the user types, each model opens on its own prompt.
    if (promptText.value !== before || wrapped !== chatting.value) selection.position.value = null;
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

/** Go to a block of a tower. The other tower's positions mean nothing there. */
export function showBlock(stack: Stack, block: number | null): void {
  batch(() => {
    if (stack && stack !== selection.tower.value) {
      selection.tower.value = stack;
      selection.position.value = null;
    }
    if (block !== null) selection.block.value = block;
  });
}

/** Select a part by its full name: its tower, its block and itself. */
export function showPart(name: string): void {
  const part = shown.value?.model.parts.find((each) => each.name === name);
  if (!part) return;
  batch(() => {
    // The logits are in no stack, and stand on the decoder.
    showBlock(part.stack ?? "decoder", part.block);
    selection.part.value = shortName(name);
  });
}

/** Follow a token of the encoder's sequence, or of the decoder's. */
export function follow(stack: Stack, position: number): void {
  batch(() => {
    showBlock(stack, null);
    selection.position.value = position;
  });
}

export function typePrompt(text: string): void {
  batch(() => {
    selection.prompt.value = text;
    dropWritten();
    selection.position.value = null;
  });
}

function keepEditsInPlace(before: number, after: number): void {
  const { edits } = selection;
  if (edits.value.length) edits.value = keptInPlace(edits.value, before, after);
}

/** Go back to the prompt as it was typed. */
export function dropWritten(): void {
  batch(() => {
    selection.ids.value = selection.spans.value = null;
    keepEditsInPlace(0, 0);
  });
}

/** Change what is added around the typed text, which moves every position. */
export function wrapPrompt(choice: "chat" | "bos", on: boolean): void {
  batch(() => {
    selection[choice].value = on;
    selection.position.value = null;
    dropWritten();
  });
}

/** Keep the first `count` tokens on screen and add these, by id: text might tokenise differently. */
export function rewrite(count: number, added: number[]): void {
  const { tokens, model } = shown.value!.run!;
  batch(() => {
    selection.spans.value = spans.value.map((edge) => Math.min(edge, count));
    selection.model.value = model;
    selection.ids.value = [...tokens.slice(0, count).map((token) => token.id), ...added];
    keepEditsInPlace(tokens.length, count + added.length);
    selection.position.value = null;
  });
}

/** Put this token after the followed one, in place of whatever came after. */
export function force(id: number): void {
  rewrite(shown.value!.position + 1, [id]);
}

/** Move to a neighbouring block or token. Steps add up even before the screen has caught up. */
export function step(axis: "block" | "position", by: number): void {
  if (!shown.value) return;
  const { model, run, [axis]: onScreen } = shown.value;
  const count = axis === "block" ? model.spec.blocks : run?.tokens.length;
  if (!count) return;
  selection[axis].value = within(within(selection[axis].value ?? onScreen, count) + by, count);
}
