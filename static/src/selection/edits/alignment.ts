/** Which token of a second prompt stands for which of the prompt's. */

/** Positions in the two. One of them is `null` where that prompt is the shorter. */
export type Match = [own: number | null, other: number | null];

/**
 * Tokens pair up from the start as far as one gap, and from the end after it, which is all that an
 * index can say. The gap is where the most pairs are equal, and of such places the first, so that a
 * word meets the last piece of a longer one.
 */
export function aligned(own: number[], other: number[]): Match[] {
  const [short, long] = [own.length, other.length].sort((a, b) => a - b);
  const fromEnd = (ids: number[], at: number) => ids[at + ids.length - short];
  let [gap, gain, most] = [0, 0, 0];
  for (let at = 0; at < short; at++) {
    gain += Number(own[at] === other[at]) - Number(fromEnd(own, at) === fromEnd(other, at));
    if (gain > most) [gap, most] = [at + 1, gain];
  }
  function position({ length }: number[], column: number) {
    const missing = long - length;
    return column < gap ? column : column < gap + missing ? null : column - missing;
  }
  return Array.from({ length: long }, (_, at) => [position(own, at), position(other, at)]);
}

/** The index that reads this token in the prompt and its match in the other. `null` with none. */
export function sharedIndex(own: number[], other: number[], position: number): number | null {
  const match = aligned(own, other).find(([at]) => at === position)?.[1] ?? null;
  return match === null ? null : match === position ? position : position - own.length;
}
