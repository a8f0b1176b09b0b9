/** What the page picks where the user has not, and how a choice carries over to another run. */

import type { Tensor } from "../api/npy.ts";
import type { Token } from "../api/types.ts";
import { indexOfLargest, sum, upTo } from "../basics/arrays.ts";

/** The choice where it exists, or else the nearest that does. */
export function within(choice: number, count: number): number {
  return Math.max(0, Math.min(choice, count - 1));
}

/** Three quarters of the way up, where heads tend to carry meaning rather than position. */
export function defaultBlock(blocks: number): number {
  return Math.floor(blocks * 0.75);
}

/** The head that weighs one key most. Unless told which count: those between the first and itself. */
export function busiestHead(
  { shape: [, keys], values }: Tensor,
  position: number,
  counts = (key: number) => key > 0 && key < position,
): number {
  let best = { head: 0, weight: 0 };
  values.forEach((weight, at) => {
    if (weight > best.weight && counts(at % keys)) best = { head: Math.floor(at / keys), weight };
  });
  return best.head;
}

/** Without a mask, idle heads park on punctuation and on what the tokenizer adds. */
export function otherWords(tokens: Token[], typed: number[] | null, position: number) {
  const [start, stop] = typed ?? [0, tokens.length];
  return (at: number) =>
    at !== position && at >= start && at < stop &&
    /[\p{L}\p{N}]/u.test(tokens[at].character ?? tokens[at].text);
}

export interface Alignment {
  block: number;
  /** One for each block. */
  heads: number[];
}

/**
 * The heads that follow the source word by word, from blocks × heads × targets × sources.
 *
 * Each source token from `start` to `stop` counts for the square of the largest weight that any
 * target token gives it. A vague head scores little, and so does one that is parked on one token.
 */
export function bestAligned({ shape, values }: Tensor, [start, stop]: number[]): Alignment {
  const [blocks, heads, targets, sources] = shape;
  const coverage = (matrix: number) =>
    sum(
      upTo(sources).slice(start, stop).map((source) => {
        const column = upTo(targets).map((target) =>
          values[(matrix * targets + target) * sources + source]
        );
        return Math.max(...column) ** 2;
      }),
    );
  const scores = upTo(blocks).map((block) =>
    upTo(heads).map((head) => coverage(block * heads + head) || 0)
  );
  return {
    block: indexOfLargest(scores.map((own) => Math.max(...own))),
    heads: scores.map((own) => indexOfLargest(own)),
  };
}
