/** Where the stage has put its blocks and tokens, for the rail and the chips to line up with. */

import { signal } from "@preact/signals";
import type { ModelDescription, RunSummary } from "../api/types.ts";
import type { Place } from "../model/parts.ts";

export interface Alignment {
  model: ModelDescription;
  lit: Omit<Place, "model"> | null;
  /** For each stack and block: its row's middle, above the stage's foot. `null` has no room. */
  rows: (number | null)[][];
  /** For each stack: its highest block's top, above the stage's foot. */
  tops: number[];
  /** From the stage's left edge, if every token has a column in view. */
  columns: { run: RunSummary; left: number; widths: number[] } | null;
}

export const alignment = signal<Alignment | null>(null);
