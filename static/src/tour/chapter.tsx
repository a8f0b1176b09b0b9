/** What a chapter is, and the pieces that its sentences are made of. */

import type { ComponentChildren } from "preact";
import { fetchTensor } from "../api/client.ts";
import type { ModelDescription, RunSummary } from "../api/types.ts";
import { Followed, TokenText } from "../controls/token_text.tsx";
import type { Shown } from "../state/shown.ts";
import { formatPercent, formatValue } from "../text/numbers.ts";
import type { Shot } from "./camera.ts";

export type Live = Shown & { run: RunSummary };

export interface Chapter {
  title: string;
  /** The part to select. The camera looks at it, unless the shot says otherwise. */
  part(model: ModelDescription): string;
  /** The block to open. Left out, it is the page's own choice. */
  block?(model: ModelDescription): number;
  /** Left out, the camera takes in the whole block. */
  shot?: Shot;
  /** A panel outside the stage that the chapter speaks of. */
  points?: "tokens" | "rail";
  /** It works in the inspector's sweeps, and keeps the block and head that they select. */
  edits?: boolean;
  /** True of any run, and of a blueprint. */
  says(model: ModelDescription): string;
  /** What this run did. */
  reads(live: Live, abort: AbortSignal): ComponentChildren | Promise<ComponentChildren>;
  /** Something to try. */
  Action?(): ComponentChildren;
}

export const token = ({ run, position }: Live, at = position) => (
  <Followed tokens={run.tokens} position={at} />
);

export const word = ({ text }: { text: string }) => (
  <b>
    “<TokenText text={text} word />”
  </b>
);

export const figure = (value: number) => <b>{formatValue(value)}</b>;

export const percent = (share: number) => <b>{formatPercent(share)}</b>;

/** The followed token's row of an intermediate. */
export async function row({ run, position }: Live, name: string, abort: AbortSignal) {
  return (await fetchTensor(run, name, { index: `${position}` }, abort)).values;
}

export const largestAt = (values: Float32Array) =>
  values.reduce((best, value, at) => (value > values[best] ? at : best), 0);
