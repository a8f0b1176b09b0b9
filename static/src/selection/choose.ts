/** What the page picks where the user has not, and how a choice carries over to another run. */

import type { Tensor } from "../api/npy.ts";
import type { RunSummary, Token } from "../api/types.ts";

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
export function otherWords(
  tokens: Token[],
  run: Pick<RunSummary, "typed"> & Partial<RunSummary>,
  position: number,
) {
  const [start, end] = run.typed ?? [0, tokens.length];
  const [stop, special] = run.pair_typed ? [run.pair_typed[1], run.special] : [end, []];
  return (at: number) =>
    at !== position && at >= start && at < stop && !special?.[at] &&
    /[\p{L}\p{N}]/u.test(tokens[at].character ?? tokens[at].text);
}
