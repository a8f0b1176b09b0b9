/** Changes to the selection that touch more than one of its signals. */

import { batch, effect, untracked } from "@preact/signals";
import { sourceOf, type Stack, towerOf } from "../model/parts.ts";
import { keptInPlace } from "./edits/edit.ts";
import { carryBaseline } from "./baseline.ts";
import { droppedEdits, pack, unpackOnArrival } from "./carry.ts";
import { catalogue, download, lacksWeights, summaryOf, takesNumbers } from "./catalogue.ts";
import { within } from "./choose.ts";
import { spans } from "./origins.ts";
import { modelId, promptText } from "./run.ts";
import * as selection from "./selection.ts";
import { predictingPosition, shown, sourcePosition, wanted } from "./shown.ts";
import { continued, type Writer } from "./writers.ts";
import { forgetHidden, packSentences, unpackSentences } from "./masking.ts";

/** Show a model, keeping the prompt and the places in it. It downloads nothing. */
export function showModel(id: string): void {
  if (selection.sheet.value === "learn") selection.sheet.value = null;
  if (id === modelId.value) {
    selection.model.value = id;
    return;
  }
  const [from, to] = [modelId.value, id].map((each) => summaryOf(each)?.target ?? null);
  const numbers = [modelId.value, id].some(takesNumbers);
  batch(() => {
    pack(modelId.value);
    packSentences();
    carryBaseline(id);
    selection.model.value = id;
    // Text is not numbers, and one model's numbers are not another's.
    if (numbers) {
      selection.prompt.value = selection.target.value = null;
      forgetHidden();
    }
    if ((from === null) !== (to === null)) {
      selection.block.value = selection.part.value = selection.target.value = null;
      selection.tower.value = "decoder";
    }
    // None of these means anything in another model.
    dropWritten();
    selection.head.value = selection.chat.value = selection.bos.value = null;
    selection.sourceIds.value = null;
  });
}

/** Show a model, and fetch its weights if they are missing. */
export function runModel(id: string): void {
  showModel(id);
  if (lacksWeights(summaryOf(id))) download(id);
}

/** When the default model takes over from the fallback, it opens on its own block and head. */
export function startAfreshOnArrival(): void {
  unpackOnArrival();
  unpackSentences();
  let standIn: string | null = null;
  effect(() => {
    const chosen = selection.model.value !== null;
    const standsIn = catalogue.value !== null && modelId.value !== catalogue.value.default;
    if (standIn && !chosen && !standsIn) {
      untracked(() => pack(standIn));
      selection.block.value = selection.head.value = null;
    }
    standIn = !chosen && standsIn ? modelId.value : null;
  });
}

/** Go to a block of a tower. In the encoder, follow the token that the decoder was looking at. */
export function showBlock(stack: Stack, block: number | null): void {
  batch(() => {
    if (stack && stack !== selection.tower.value) {
      selection.tower.value = stack;
      selection.position.value = stack === "encoder" && shown.value?.toSource
        ? sourcePosition.value
        : null;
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
    selection.part.value = part.short;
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
    forgetHidden();
    dropWritten();
    selection.position.value = null;
    droppedEdits.value = 0;
  });
}

/** `null` closes the second sentence's field. */
export function typePair(text: string | null): void {
  batch(() => {
    if (text || selection.pair.value) {
      forgetHidden();
      selection.position.value = null;
    }
    selection.pair.value = text;
  });
}

/** Put a task's prefix before the prompt. */
export function giveTask(prefix: string): void {
  batch(() => {
    pack(modelId.value);
    selection.prompt.value = prefix + promptText.value;
    dropWritten();
  });
}

export function typeTarget(text: string): void {
  batch(() => {
    selection.target.value = text;
    dropWritten();
    followTheLast();
  });
}

/** Follow the token that predicts the next one. */
export function followTheLast(): void {
  batch(() => {
    selection.tower.value = "decoder";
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
    selection.writers.value = [];
    keepEditsInPlace(0, 0);
  });
}

/** Change what is added around the typed text, which moves every position. */
export function wrapPrompt(choice: "chat" | "bos", on: boolean): void {
  batch(() => {
    pack(modelId.value);
    selection[choice].value = on;
    dropWritten();
  });
}

/**
 * Keep the first `count` tokens on screen and add these, by id: text might tokenise differently.
 * Without a writer, they are the user's own choice.
 */
export function rewrite(count: number, added: number[], writer: Writer = {}): void {
  const { tokens, model } = shown.value!.run!;
  batch(() => {
    selection.spans.value = spans.value.map((edge) => Math.min(edge, count));
    selection.model.value = model;
    selection.ids.value = [...tokens.slice(0, count).map((token) => token.id), ...added];
    const { writers } = selection;
    writers.value = continued(writers.value, count, added.length ? writer : null);
    keepEditsInPlace(tokens.length, count + added.length);
    followTheLast();
  });
}

/** Put this token after the followed one, in place of whatever came after. */
export function force(id: number): void {
  rewrite(predictingPosition.value + 1, [id]);
}

/**
 * Move to a neighbouring block or token. The encoder's come before the decoder's.
 * Steps add up even before the screen has caught up.
 */
export function step(axis: "block" | "position", by: number): void {
  if (!wanted.value) return;
  const { model, run, stack, [axis]: at } = wanted.value;
  const [first, second] = axis === "block"
    ? [sourceOf(model)?.blocks ?? 0, towerOf(model).blocks]
    : [run?.source.length ?? 0, run?.tokens.length ?? 0];
  if (!second) return;
  const next = within((stack === "encoder" ? at : first + at) + by, first + second);
  const go = axis === "block" ? showBlock : follow;
  if (next < first) go("encoder", next);
  else go(stack && "decoder", next - first);
}
