/** What a chapter is, and the pieces that its sentences are made of. */

import type { ComponentChildren } from "preact";
import { askRun, fetchTensor } from "../../api/client.ts";
import { findPart } from "../../model/parts.ts";
import type { ModelDescription } from "../../api/types.ts";
import { TokenText } from "../../widgets/controls/token_text.tsx";
import type { Live } from "../../selection/inspector.ts";
import { formatPercent, formatValue } from "../../basics/numbers.ts";
import type { Shot } from "../../selection/selection.ts";

export interface Chapter {
  title: string;
  /** The part to select. The camera looks at it, unless the shot says otherwise. */
  part(model: ModelDescription): string;
  /** With two towers, it opens in the one that reads the prompt. Others open in the decoder. */
  inEncoder?: boolean;
  /** The block to open. Left out, it is the page's own choice. */
  block?(model: ModelDescription): number;
  /** Left out, the camera takes in the whole block. */
  shot?: Shot;
  /** A panel outside the stage that the chapter speaks of. */
  points?: "tokens" | "rail";
  /** It works in the inspector's sweeps, and keeps the block and head that they select. */
  edits?: boolean;
  /** It opens "Why this word". */
  asksWhy?: boolean;
  /** True of any run, and of a blueprint. */
  says(model: ModelDescription): string;
  /** What this run did. */
  reads(live: Live, abort: AbortSignal): ComponentChildren | Promise<ComponentChildren>;
  /** Something to try. */
  Action?(): ComponentChildren;
}

export const word = ({ text }: { text: string }) => (
  <b>
    “<TokenText text={text} word />”
  </b>
);

/** A sentence's subject. The tour hides the note that would introduce this one. */
export const called = ({ id, name }: ModelDescription) =>
  id === "textbook" ? "This is textbook, a toy that reads digits. It" : name;

export const figure = (value: number) => <b>{formatValue(value)}</b>;

export const percent = (share: number) => <b>{formatPercent(share)}</b>;

/** The followed token, or the decoder's last while a source token is followed. */
export const predictor = ({ run, stack, position }: Live) =>
  stack === "encoder" ? run.tokens.length - 1 : position;

export async function guessOf(live: Live, abort: AbortSignal) {
  return (await askRun(live.run, "top", { position: predictor(live), count: 1 }, abort))[0];
}

/** The followed token's row of a part of the shown block or tower. */
export async function row(live: Live, name: string, abort: AbortSignal) {
  const part = findPart(live.model, live.stack, live.block, name)!;
  return (await fetchTensor(live.run, part.name, { index: `${live.position}` }, abort)).values;
}
