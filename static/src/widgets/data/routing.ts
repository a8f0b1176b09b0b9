/** Where a mixture's router sent each token, as the sections load and offer it. */

import type { Schemas } from "../../api/types.ts";
import { within } from "../../selection/choose.ts";
import { expert, type Live } from "../../selection/inspector.ts";
import { useLatest, useLoaded } from "./loaded.ts";
import { aboutRun } from "./sources.ts";

export type Routing = Schemas["Routing"];

export const routingOf = (shown: Live) => ({
  ...aboutRun(shown, "routing/{block}", { block: shown.block }, `run.routing(${shown.block})`),
  figure: `plot.routing(run, ${shown.block})`,
});

export const loadsOf = (shown: Live) => ({
  ...aboutRun(shown, "routing", {}, "{each.block: each.load for each in run.routings()}"),
  label: "loads",
  figure: "plot.routing(run)",
});

/** The selected expert. Until there is one, the followed token's first choice. */
export const expertIn = ({ model, position }: Live, { experts }: Routing) =>
  within(expert.value ?? experts[position]?.[0] ?? 0, model.sizes.expert);

/** The same, or `null` until the first routing has arrived. */
export function useExpert(shown: Live): number | null {
  const routing = useLatest(useLoaded({ routing: routingOf(shown) }))?.routing;
  return routing ? expertIn(shown, routing) : null;
}
