/** Which tokens the followed one can look at. */

import { seenKeys, withRole } from "../../../model/parts.ts";
import { strongest } from "../../../basics/arrays.ts";
import { within } from "../../../selection/choose.ts";
import { headWeights } from "../../../selection/shown.ts";
import { type Live, pairedKey } from "../../../selection/inspector.ts";
import type { Stretch } from "../../../basics/stretch.ts";

/** The shown attention's part with this role. */
export const inAttention = (shown: Live, role: string) => withRole(shown, role, shown.sublayer)!;

export function seen({ mask, position, keys }: Live, query = position): Stretch {
  const [start, stop] = seenKeys(mask, query, keys.length);
  return { start, stop };
}

/** The positions of the greatest of these, one for each key, that the mask lets through. */
export function strongestSeen(shown: Live, weights: Float32Array, count: number): number[] {
  const { start, stop } = seen(shown);
  return strongest(weights.subarray(start, stop), count).map((at) => start + at);
}

/** The key that the user has chosen, or else the one that gets most weight. */
export function paired(shown: Live): number {
  // Under a mask the first token's weight is mostly parking, so another makes the better example.
  const weights = headWeights(shown).map((weight, at) => (shown.mask && at === 0 ? -1 : weight));
  return within(pairedKey.value ?? strongestSeen(shown, weights, 1)[0], shown.keys.length);
}

/** The same selection, following the paired source token: for the keys and values of the source. */
export const onSource = (shown: Live): Live => ({
  ...shown,
  tokens: shown.keys,
  position: paired(shown),
  onSource: true,
});
