/** Keeping a column of labels in order and apart. */

interface Wish {
  /** Where its top would best lie. */
  top: number;
  height: number;
}

/**
 * Each label's top, as near to its wish as it can be (least squares) between `from` and `to`.
 * Labels that collide are pooled, and a pool settles at the mean of its members' wishes.
 */
export function spread(wishes: Wish[], from: number, to: number): number[] {
  let stacked = 0;
  const offsets = wishes.map(({ height }) => (stacked += height) - height);
  const pools: { mean: number; count: number }[] = [];
  wishes.forEach(({ top }, index) => {
    let pool = { mean: top - offsets[index], count: 1 };
    while (pools.length && pools.at(-1)!.mean > pool.mean) {
      const above = pools.pop()!;
      const count = above.count + pool.count;
      pool = { mean: (above.mean * above.count + pool.mean * pool.count) / count, count };
    }
    pools.push(pool);
  });
  return pools.flatMap(({ mean, count }) => Array<number>(count).fill(mean))
    .map((start, index) => Math.max(from, Math.min(start, to - stacked)) + offsets[index]);
}
