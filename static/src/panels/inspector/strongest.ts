/** The positions of the `count` greatest weights, in their own order. */
export function strongest(weights: ArrayLike<number>, count: number): number[] {
  return Array.from(weights, (_, position) => position)
    .sort((a, b) => weights[b] - weights[a])
    .slice(0, count)
    .sort((a, b) => a - b);
}
