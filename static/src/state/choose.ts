/** What the page picks where the user has not, and how a choice carries over to another run. */

import type { Tensor } from "../api/npy.ts";

/** The choice where it exists, or else the nearest that does. */
export function within(choice: number, count: number): number {
  return Math.max(0, Math.min(choice, count - 1));
}

/** Three quarters of the way up, where heads tend to carry meaning rather than position. */
export function defaultBlock(blocks: number): number {
  return Math.floor(blocks * 0.75);
}

/** The head that weighs one token most, counting neither the first token nor the followed one. */
export function busiestHead({ shape: [heads, keys], values }: Tensor, position: number): number {
  let best = { head: 0, weight: 0 };
  for (let head = 0; head < heads; head++) {
    for (let key = 1; key < position; key++) {
      const weight = values[head * keys + key];
      if (weight > best.weight) best = { head, weight };
    }
  }
  return best.head;
}
