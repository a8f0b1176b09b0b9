/** A number for each token, which tints the chips in attention's place. `shell/tints.ts` picks one. */

import type { RunSummary } from "../api/types.ts";

export interface Tint {
  /** It shows only with this run. */
  run: RunSummary;
  /** The legend: "Words that matter", over "Tint: effect on the gap". */
  title: string;
  caption: string;
  /** For the prompt or target, and for an encoder's tokens. NaN, or no value, leaves a chip plain. */
  values: number[];
  sourceValues?: number[];
  /** The size that gets the full colour. By default, the greatest. */
  full?: number;
  /** A token's exact value in a few words, such as "effect +0.59", or why it has none. */
  words(at: number, isSource: boolean): string;
}
