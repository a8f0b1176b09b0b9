/** Whether a block's MLP is a mixture of experts. One model can have blocks of both kinds. */

import { type Place, withRole } from "../parts.ts";

/** A dense block has none. */
export const routerIn = (place: Place) => withRole(place, "router");

/** The part of a block's MLP that has this role in a dense one, or else its experts' own. */
export const mlpPart = (place: Place, role: string) =>
  withRole(place, role) ?? withRole(place, `expert_${role}`);

/** As in "block 3's experts". */
export const mlpNoun = (place: Place) => routerIn(place) ? "experts" : "MLP";

/** A dense block among mixtures has a number of units of its own. */
export const isUnitAxis = (axis: string) => axis === "unit" || axis === "dense_unit";

/** Of this block's MLP, or of each of its experts. */
export const unitCount = (place: Place) =>
  place.model.sizes[mlpPart(place, "units")?.axes.at(-1) ?? "unit"];
