/**
 * Keeps the selection on the same text while the model, or what is around the text, changes.
 *
 * Positions and token ids leave the selection at once, so that no run and no link has them with the
 * wrong meaning. They come back, moved, with the next run, however many blueprints lie between.
 */

import { batch, effect, signal, untracked } from "@preact/signals";
import type { Edit } from "./edits/edit.ts";
import { spelled } from "./edits/link.ts";
import { amendAddress } from "./history.ts";
import { openings, readFields, writeLink } from "./linked.ts";
import { type Luggage, picksTokens, PLACES, unpacked, WORDS } from "./luggage.ts";
import { outcome, promptText, recipe, wrapping } from "./run.ts";
import * as selection from "./selection.ts";
import { wanted } from "./shown.ts";

/** A walk's cells are channels and weights of one run, and stand for no text. Nor does a head. */
const DROPPED = ["walk", "slice", "thread"];

/** How many edits the last change dropped, for want of their tokens. */
export const droppedEdits = signal(0);

/** Call it before the change, in one batch with it. The selection counts in model `id`. */
export function pack(id: string | null): void {
  const [seen, link, edits] = [wanted.value, writeLink(), selection.edits.value];
  const numbered = [...PLACES, ...WORDS].filter((name) => /^\d/.test(link.get(name) ?? ""));
  const staying = edits.filter((edit) => !seen || !picksTokens(seen.model, edit));
  readFields([...numbered, ...DROPPED].map((name) => [name, null]));
  if (staying.length < edits.length) selection.edits.value = staying;

  if (selection.luggage.value || !seen?.run || seen.model.id !== id) {
    droppedEdits.value = edits.length - staying.length;
    return;
  }
  droppedEdits.value = 0;
  if (!numbered.length && staying.length === edits.length) return;
  const grown = link.has("spans") && !seen.stack;
  const prompt = grown ? { model: id, prompt: promptText.value, ...wrapping.value } : null;
  const from = { ...seen, run: seen.run, text: (prompt ?? seen.recipe).prompt ?? null };
  selection.luggage.value = { from, prompt, link, edits };
}

/** In their old order, less those that were undone meanwhile, and before any new ones. */
function rejoined(before: Edit[], moved: Map<Edit, Edit | null>): Edit[] {
  const identity = (edit: Edit) => spelled([{ ...edit, length: undefined }]);
  const now = [...selection.edits.value];
  const kept = before.flatMap((edit) => {
    if (moved.has(edit)) return moved.get(edit) ?? [];
    const at = now.findIndex((own) => identity(own) === identity(edit));
    return at < 0 ? [] : now.splice(at, 1);
  });
  return [...kept, ...now];
}

export function unpackOnArrival(): void {
  /** So that Back or Forward, to a link that was on the way, finds the same luggage. */
  const byLink = new Map<string, Luggage>();
  let read = openings.peek();
  effect(() => {
    const link = String(writeLink());
    if (read !== openings.value) {
      read = openings.value;
      [selection.luggage.value, droppedEdits.value] = [byLink.get(link) ?? null, 0];
    }
    if (selection.luggage.value) byLink.set(link, selection.luggage.value);
  });

  effect(() => {
    const luggage = selection.luggage.value;
    const arrived = luggage && outcome.value;
    if (!arrived?.run || (arrived.refusal ?? arrived).recipe !== recipe.value) return;
    const to = { model: arrived.model, run: arrived.run, text: arrived.recipe.prompt ?? null };
    const stop = new AbortController();
    untracked(() => unpacked(luggage!, to, stop.signal)).then(({ fields, edits }) => {
      if (stop.signal.aborted) return;
      byLink.delete(String(writeLink()));
      amendAddress(() =>
        batch(() => {
          selection.luggage.value = null;
          const found = Object.entries(fields).filter(([, value]) => value !== null);
          readFields(found.map(([name, value]) => [name, String(value)]));
          if (edits.size) selection.edits.value = rejoined(luggage!.edits, edits);
        })
      );
      droppedEdits.value = [...edits.values()].filter((edit) => !edit).length;
    });
    return () => stop.abort();
  });
}
