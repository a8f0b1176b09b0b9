/** An edit can make any value infinite or NaN. Only its tooltip and its colour may show that. */

import { MathUtils } from "three";

/** From 0 to 1, whatever it is given. */
export const unit = (share: number) => MathUtils.clamp(share || 0, 0, 1);

/** The greatest magnitude among the finite values, or 0. */
export function greatest(values: Iterable<number>): number {
  let most = 0;
  for (const value of values) if (Number.isFinite(value)) most = Math.max(most, Math.abs(value));
  return most;
}
