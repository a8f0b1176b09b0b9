/** Reading a finished sweep. */

import type { SweepRecipe, SweepResult } from "../../api/types.ts";
import { mean } from "../../basics/arrays.ts";

export interface SweepMap {
  /** Rows by heads, units or positions. */
  values: number[][];
  /** Which of them come from gradients. The others were measured. */
  estimated: boolean[][];
  unedited: number;
  /** The same measure in the second prompt, if there is one. */
  source: number | null;
}

export interface Cell {
  row: number;
  column: number;
  value: number;
  change: number;
  estimated: boolean;
}

/** One pair's map, or the mean's. */
export function mapOf(result: SweepResult, pair: number | null): SweepMap {
  const { results, estimated, unedited, source } = result;
  if (pair !== null) {
    return { values: results[pair], estimated, unedited: unedited[pair], source: source[pair] };
  }
  const sources = source.filter((value) => value !== null);
  return {
    values: result.mean,
    estimated,
    unedited: mean(unedited),
    source: sources.length ? mean(sources) : null,
  };
}

/** What these pairs measure. Their mean can be of both kinds. */
export function measureName(pairs: SweepRecipe["pairs"], measure?: SweepRecipe["measure"]): string {
  const names = pairs.map(({ against }) =>
    measure === "loss"
      ? "loss"
      : measure === "kl"
      ? "KL divergence"
      : against == null
      ? "log-probability"
      : "logit difference"
  );
  return `${pairs.length > 1 ? "mean " : ""}${[...new Set(names)].sort().join(" or ")}`;
}

export function cellAt(
  { values, estimated, unedited }: SweepMap,
  row: number,
  column: number,
): Cell {
  const value = values[row][column];
  return { row, column, value, change: value - unedited, estimated: estimated[row][column] };
}

/** From the largest change, of either sign. */
export function ranked(map: SweepMap): Cell[] {
  return map.values.flatMap((values, row) => values.map((_, column) => cellAt(map, row, column)))
    .sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
}

/** For each row, the columns of its largest changes, from the largest. */
export const strongest = ({ values, unedited }: SweepMap, count: number) =>
  values.map((row) =>
    [...row.keys()].sort((a, b) => Math.abs(row[b] - unedited) - Math.abs(row[a] - unedited))
      .slice(0, count)
  );

/** Float32 sums in another order differ by less than this. */
export const ROUNDING = 1e-3;

/** The share of the way from the prompt's measure to the second prompt's. */
export function restored({ unedited, source }: SweepMap, { change }: Cell): number | null {
  const gap = source === null ? 0 : source - unedited;
  return Math.abs(gap) < ROUNDING ? null : change / gap;
}
