/** What a chapter is, and the pieces that its sentences are made of. What is bold is on the stage. */

import type { ComponentChildren } from "preact";
import { askRun } from "../../api/client.ts";
import type { Candidate, ModelDescription, PartDescription } from "../../api/types.ts";
import { indexOfLargest } from "../../basics/arrays.ts";
import { headColour } from "../../basics/colour.ts";
import { formatPercent, formatValue } from "../../basics/numbers.ts";
import { partsAt, type Place } from "../../model/parts.ts";
import type { Live } from "../../selection/inspector.ts";
import { headWeights, sampling } from "../../selection/shown.ts";
import { TokenName, TokenText } from "../../widgets/controls/token_text.tsx";

/** A part of a block, and one of its heads. */
export interface Spot extends Omit<Place, "model"> {
  part: string;
  head: number | null;
}

type Soon<T> = T | Promise<T>;

export interface Chapter {
  /** As the address names it, for good. */
  number: number;
  title: string | ((model: ModelDescription) => string);
  /** Of the part that takes the stage, or several in order of preference. */
  role?: string | string[];
  /** Which, of a block's parts with that role. Left out, the first. */
  pick?(parts: PartDescription[]): PartDescription | undefined;
  /** With two towers, it opens in the one that reads the prompt. Others open in the one that predicts. */
  inSource?: boolean;
  /** The block to open. Left out, it is the page's own choice. */
  block?: "first" | "last";
  /** In place of those, where the run decides. */
  finds?(live: Live, abort: AbortSignal): Soon<Spot | null>;
  /** The fields of the address that it sets. `null` is a field's default. */
  fields?: Record<string, string | null>;
  /** In Learn, the picture that stays. */
  sight?: string;
  /** The model that a turn to it opens. Its words are true of any other too. */
  visits?(): string | undefined;
  /** Chapters with the same one keep each other's experiment. A turn to any other undoes it. */
  experiment?: string;
  /** Whether it is true of this model. Left out, it is of any that reads tokens. */
  suits?(model: ModelDescription): boolean;
  /** True of any run, and of a blueprint. */
  says(model: ModelDescription): ComponentChildren;
  /** What this run did. */
  reads?(live: Live, abort: AbortSignal): Soon<ComponentChildren>;
  /** In place of `reads`, for a picture that settles by itself. */
  Reads?(): ComponentChildren;
  /** Something to try. */
  Action?(): ComponentChildren;
}

export interface Tour {
  title: string;
  about: string;
  chapters: Chapter[];
}

/** The short name of the part that a chapter is about. */
export function partOf({ role = [], pick }: Pick<Chapter, "role" | "pick">, place: Place) {
  const all = partsAt(place.model, place.stack, place.block);
  const parts = [role].flat().flatMap((own) => all.filter((part) => part.role === own));
  return (pick?.(parts) ?? parts[0])?.short ?? null;
}

export const word = ({ text }: { text: string }) => (
  <b>
    “<TokenText text={text} word />”
  </b>
);

/** The followed token. */
export const followed = ({ tokens, position }: Pick<Live, "tokens" | "position">) => (
  <b class="asks">
    “<TokenName {...{ tokens, position }} word />”
  </b>
);

/** A word that cannot be drawn has a plain 0, as its bar has. */
export const percent = (share: number, decimals = 1) => (
  <b>{share && formatPercent(share, decimals)}</b>
);

const figure = ({ probability, logit }: Candidate) =>
  probability === null ? <b>{formatValue(logit)}</b> : percent(probability);

export const atChance = (guess: Candidate) => <>{word(guess)}, at {figure(guess)}</>;

export const gets = (guess: Candidate) => <>{word(guess)} gets {figure(guess)}</>;

/** The followed token, or the last that predicts while a source token is followed. */
export const predictor = ({ run, tower, position }: Live) =>
  tower.predicts ? position : run.tokens.length - 1;

/** The likeliest answers there, with the chances that their bars have. */
export const guesses = (live: Live, count: number, abort: AbortSignal) =>
  askRun(live.run, "top", { position: predictor(live), count, ...sampling() }, abort);

/** A thread this strong is sure to be drawn. */
const CLEAR = 0.05;

/** The followed token's strongest thread in the head on the stage, less any to where idle heads park. */
export function looks(live: Live) {
  const { model, run, mask, cross, head } = live;
  const weights = headWeights(live);
  const parks = (key: number) => mask ? key === 0 : !cross && !live.stack && run.special?.[key];
  const awake = indexOfLargest(weights.map((weight, key) => parks(key) ? 0 : weight));
  const position = weights[awake] >= CLEAR ? awake : indexOfLargest(weights);
  if (!(weights[position] >= CLEAR)) return <>{followed(live)} has no strong thread</>;
  return (
    <>
      {followed(live)} gives {percent(weights[position], 0)} of its attention to{" "}
      <b style={{ color: headColour(head, model.sizes.head) }}>
        “<TokenName tokens={live.keys} position={position} word />”
      </b>
    </>
  );
}

export const readLook = (live: Live) => <>Here {looks(live)}.</>;
