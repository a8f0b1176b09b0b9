/** An edit can make any value infinite or NaN. Only its tooltip and its colour may show that. */

import { MathUtils } from "three";

/** From 0 to 1, whatever it is given. */
export const unit = (share: number) => MathUtils.clamp(share || 0, 0, 1);
