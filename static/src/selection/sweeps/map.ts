/** Reading a finished sweep. */

import type { SweepRecipe, SweepResult } from "../../api/types.ts";
import { mean } from "../../basics/arrays.ts";

export interface SweepMap {
  /** Rows by heads or positions. */
  values: number[][];
  unedited: number;
  /** The same measure in the second prompt, if there is one. */
  source: number | null;
}

export interface Cell {
  row: number;
  column: number;
  value: number;
  change: number;
}

/** One pair's map, or the mean's. */
export function mapOf(result: SweepResult, pair: number | null): SweepMap {
  const { results, unedited, source } = result;
  if (pair !== null) {
    return { values: results[pair], unedited: unedited[pair], source: source[pair] };
  }
  const sources = source.filter((value) => value !== null);
  return {
    values: result.mean,
    unedited: mean(unedited),
    source: sources.length ? mean(sources) : null,
  };
}

/** What these pairs measure. Their mean can be of both kinds. */
export function measureName(pairs: SweepRecipe["pairs"]): string {
  const names = pairs.map(({ against }) =>
    against == null ? "log-probability" : "logit difference"
  );
  return `${pairs.length > 1 ? "mean " : ""}${[...new Set(names)].sort().join(" or ")}`;
}

export function cellAt({ values, unedited }: SweepMap, row: number, column: number): Cell {
  const value = values[row][column];
  return { row, column, value, change: value - unedited };
}

/** From the largest change, of either sign. */
export function ranked(map: SweepMap): Cell[] {
  return map.values.flatMap((values, row) => values.map((_, column) => cellAt(map, row, column)))
    .sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
}

/** Float32 sums in another order differ by less than this. */
export const ROUNDING = 1e-3;

/** The share of the way from the prompt's measure to the second prompt's. */
export function restored({ unedited, source }: SweepMap, { change }: Cell): number | null {
  const gap = source === null ? 0 : source - unedited;
  return Math.abs(gap) < ROUNDING ? null : change / gap;
}
