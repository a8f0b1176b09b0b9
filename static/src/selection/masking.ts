/** Masking the words on screen, and taking masks and a pair along to another model. */

import { batch, effect, signal } from "@preact/signals";
import { can } from "../api/backend.ts";
import { fetchModel } from "../api/client.ts";
import type { RunSummary } from "../api/types.ts";
import { isGap } from "../model/task.ts";
import { summaryOf } from "./catalogue.ts";
import { type Gapped, masksBefore, respelled, swapped, wordAround, wordsUnder } from "./gaps.ts";
import { amendAddress } from "./history.ts";
import { openings } from "./linked.ts";
import { modelId, promptText } from "./run.ts";
import * as selection from "./selection.ts";
import { type Shown, shown, stale } from "./shown.ts";

const maskOf = ({ mask }: RunSummary) => mask!.text.trim();

const onScreen = ({ recipe }: Shown): Gapped => (
  { texts: [recipe.prompt ?? "", recipe.pair ?? ""], hidden: selection.hidden.value }
);

/** The typed word that holds this token, if the model fills gaps. */
function wordAt(live: Shown, position: number) {
  const { run } = live;
  if (!run?.mask || typeof live.recipe.prompt !== "string") return null;
  const text = run.sentences[position];
  const [typed, offsets] = text ? [run.pair_typed, run.pair_offsets] : [run.typed, run.offsets];
  const at = position - (typed?.[0] ?? Infinity);
  if (!offsets[at] || run.special[position]) return null;
  const own = onScreen(live).texts[text];
  const [first, last] = wordAround(own, offsets, at);
  const [start, stop] = [offsets[first][0], offsets[last][1]];
  const isBlank = ![...own].slice(start, stop).join("").trim();
  return isBlank ? null : { text, start, stop, position: typed![0] + first };
}

/** The word that a click has masked here. */
export function hiddenAt(live: Shown, position: number): string | undefined {
  const word = isGap(live.run!, position) && wordAt(live, position);
  if (!word) return;
  const [gapped, mask] = [onScreen(live), maskOf(live.run!)];
  return wordsUnder(gapped, mask)[masksBefore(gapped, word, mask)] || undefined;
}

/** What a click on this token does, if it does more than follow it. */
export function clickOn(live: Shown, position: number): "mask" | "unmask" | null {
  if (!can("type") || selection.click.value !== "mask" || !wordAt(live, position)) return null;
  return !isGap(live.run!, position) ? "mask" : hiddenAt(live, position) ? "unmask" : null;
}

function write({ texts: [prompt, pair], hidden }: Gapped): void {
  selection.prompt.value = prompt;
  if (selection.pair.value !== null) selection.pair.value = pair;
  selection.hidden.value = hidden.some(Boolean) ? hidden : [];
}

/** Mask the word at this token, or put `word` in its mask's place, and follow that. */
function swap(position: number, word?: string): void {
  // The tokens on screen are then of another text.
  if (stale.value) return;
  const live = shown.value!;
  const at = wordAt(live, position)!;
  batch(() => {
    write(swapped(onScreen(live), at, maskOf(live.run!), word));
    selection.position.value = at.position;
  });
}

export const toggleMask = (position: number) => swap(position, hiddenAt(shown.value!, position));

/** A blank fills no gap, nor does a piece that goes on from another. */
export const canFill = (live: Shown, text: string) =>
  can("type") && !!live.run && isGap(live.run, live.position) && !!wordAt(live, live.position) &&
  !/^\s*$|^##./.test(text);

export const fill = (text: string) => swap(shown.value!.position, text.trim());

/** What the last model's prompt had, until the next model has said whether it takes them. */
const carried = signal<{ mask: string | null; pair: string | null } | null>(null);

/** Call it before the model changes, in one batch with that. */
export function packSentences(): void {
  const mask = shown.value?.run?.mask ? maskOf(shown.value.run) : null;
  if (mask || selection.pair.value !== null) carried.value ??= { mask, pair: selection.pair.value };
  selection.pair.value = null;
}

/** What is typed anew has no words under its masks, and needs nothing carried. */
export function forgetHidden(): void {
  [selection.hidden.value, carried.value] = [[], null];
}

export function unpackSentences(): void {
  effect(() => {
    openings.value;
    carried.value = null;
  });
  effect(() => {
    const [own, id] = [carried.value, modelId.value];
    // A blueprint has no tokenizer to name its mask.
    if (!own || summaryOf(id)?.state !== "ready") return;
    const stop = new AbortController();
    fetchModel(id!, stop.signal).then(
      ({ mask_token, takes_pair }) =>
        stop.signal.aborted || amendAddress(() =>
          batch(() => {
            const texts = [promptText.value, own.pair ?? ""];
            const gapped = { texts, hidden: selection.hidden.value };
            const next = own.mask
              ? respelled(gapped, own.mask, mask_token?.trim() ?? null)
              : gapped;
            const isTyped = selection.prompt.value !== null;
            selection.pair.value = takes_pair ? own.pair : null;
            write(next);
            if (!isTyped) selection.prompt.value = null;
            carried.value = null;
          })
        ),
      () => {},
    ); // The run asks for the same, and says what is wrong.
    return () => stop.abort();
  });
}
