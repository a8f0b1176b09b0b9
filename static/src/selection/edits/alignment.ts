/** Which token of a second prompt stands for which of the prompt's. */

import { diffArrays } from "diff";
import { upTo } from "../../basics/arrays.ts";

/** Positions in the two. One of them is `null` where that prompt has a gap. */
export type Match = [own: number | null, other: number | null];

/**
 * The longest common subsequence pairs up. What lies between pairs up from its end, so that a word
 * meets the last piece of a longer one.
 */
function bySubsequence(own: number[], other: number[]): Match[] {
  const matches: Match[] = [];
  const [paired, read] = [[0, 0], [0, 0]];
  function pairUp() {
    const columns = Math.max(read[0] - paired[0], read[1] - paired[1]);
    for (let back = columns; back > 0; back--) {
      const at = (side: number) => read[side] - back < paired[side] ? null : read[side] - back;
      matches.push([at(0), at(1)]);
    }
    [paired[0], paired[1]] = read;
  }
  for (const { added, removed, count } of diffArrays(own, other)) {
    if (!added) read[0] += count;
    if (!removed) read[1] += count;
    if (!added && !removed) pairUp();
  }
  pairUp();
  return matches;
}

/** Prompts of one length stay in step, unless gaps would leave fewer differences. */
export function aligned(own: number[], other: number[]): Match[] {
  const differences = (matches: Match[]) =>
    matches.filter(([at, match]) => own[at ?? -1] !== other[match ?? -1]).length;
  const [gapped, inStep] = [
    bySubsequence(own, other),
    upTo(own.length).map((at): Match => [at, at]),
  ];
  return own.length === other.length && differences(inStep) <= differences(gapped)
    ? inStep
    : gapped;
}

/** The token in a patch's index, and the one that it reads if that is another. */
export type Pairing = { token?: number; at?: number };

/**
 * How a patch reads this token's match, or `null` if it has none. One index serves both prompts
 * where they are in step from their starts or from their ends.
 */
export function pairing(own: number[], other: number[], position: number): Pairing | null {
  const at = aligned(own, other).find(([at]) => at === position)?.[1] ?? null;
  if (at === null) return null;
  if (at === position) return { token: position };
  const token = position - own.length;
  return at - other.length === token ? { token } : { token: position, at };
}
