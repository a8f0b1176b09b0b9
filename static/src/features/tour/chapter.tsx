/** What a chapter is, and the pieces that its sentences are made of. */

import type { ComponentChildren } from "preact";
import { askRun, fetchTensor } from "../../api/client.ts";
import { partsAt, towerOf } from "../../model/parts.ts";
import type { Candidate, ModelDescription, PartDescription } from "../../api/types.ts";
import { TokenText } from "../../widgets/controls/token_text.tsx";
import type { Live } from "../../selection/inspector.ts";
import { formatLogit, formatPercent, formatValue } from "../../basics/numbers.ts";
import type { Sampling, Shot } from "../../selection/selection.ts";

export interface Chapter {
  title: string;
  /**
   * Of the part to select, or several in order of preference. The camera looks at that part, unless
   * the shot says otherwise.
   */
  role: string | string[];
  /** Which, of a block's parts with that role. Left out, the first. */
  pick?(parts: PartDescription[]): PartDescription | undefined;
  /** With two towers, it opens in the one that reads the prompt. Others open in the one that predicts. */
  inSource?: boolean;
  /** The block to open. Left out, it is the page's own choice. */
  block?: "first" | "last";
  /** Left out, the camera takes in the whole block. */
  shot?: Shot;
  /** In place of `shot`. */
  shotOf?(model: ModelDescription): Shot | undefined;
  /** A panel outside the stage that the chapter speaks of. */
  points?: "tokens" | "rail";
  /** It works in the inspector's sweeps, and keeps the block and head that they select. */
  edits?: boolean;
  /** It opens "Why this word". */
  asksWhy?: boolean;
  /** The stage shows the whole model. */
  whole?: boolean;
  /** Whether it is true of this model. Left out, it is of any that reads tokens. */
  suits?(model: ModelDescription): boolean;
  /** In place of `title`. */
  titled?(model: ModelDescription): string;
  /** True of any run, and of a blueprint. */
  says(model: ModelDescription): string;
  /** What this run did. */
  reads(live: Live, abort: AbortSignal): ComponentChildren | Promise<ComponentChildren>;
  /** Something to try. */
  Action?(): ComponentChildren;
}

/** The short name of the part that a chapter is about. */
export function partOf({ role, pick }: Pick<Chapter, "role" | "pick">, model: ModelDescription) {
  const all = partsAt(model, towerOf(model).name, 0);
  const parts = [role].flat().flatMap((own) => all.filter((part) => part.role === own));
  return (pick?.(parts) ?? parts[0] ?? all[0]).short;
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

export const logit = (value: number) => <b>{formatLogit(value)}</b>;

export const atChance = (guess: Candidate) => (
  <>
    {word(guess)}, at{" "}
    {guess.probability === null ? figure(guess.logit) : percent(guess.probability)}
  </>
);

/** The followed token, or the last that predicts while a source token is followed. */
export const predictor = ({ run, tower, position }: Live) =>
  tower.predicts ? position : run.tokens.length - 1;

/** The likeliest answers there. */
export const guesses = (live: Live, count: number, abort: AbortSignal, settings?: Sampling) =>
  askRun(live.run, "top", { position: predictor(live), count, ...settings }, abort);

/** The followed token's lengths in each block. */
export const lengths = ({ run, position, stack }: Live, abort: AbortSignal) =>
  askRun(run, "depth", { position, stack }, abort);

/** The followed token's row of a part of the shown block or tower. */
export async function row(live: Live, part: PartDescription, abort: AbortSignal) {
  return (await fetchTensor(live.run, part.name, { index: `${live.position}` }, abort)).values;
}
