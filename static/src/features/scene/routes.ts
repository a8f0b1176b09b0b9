/** What is fetched of a mixture of experts: the route of each token that has a column. */

import type { tensorsOf } from "../../api/client.ts";
import type { PartDescription, Recipe } from "../../api/types.ts";
import { row } from "../../basics/arrays.ts";
import type { Layer } from "../../model/layers.ts";
import type { Routing } from "./drawing/subject.ts";

type Tensors = ReturnType<typeof tensorsOf>;

function forcedFor(token: number, router: PartDescription, { edits = [] }: Recipe): number[] {
  return edits.filter(({ kind, name }) => kind === "force" && name === router.name)
    .flatMap(({ index = "" }) => index.match(`^(?::|${token}),(\\d+)$`)?.[1] ?? []).map(Number);
}

/** `unedited` is the baseline's, while the drawing shows the difference. */
export async function loadRouting(
  layers: Layer[],
  positions: number[],
  recipe: Recipe,
  own: Tensors,
  unedited: Tensors | null,
): Promise<Routing | undefined> {
  const layer = layers.find(({ kind }) => kind === "router");
  if (!layer) return;
  const parts = ["router", "chosen_experts", "expert_weights"]
    .map((role) => layer.parts.find((part) => part.role === role)!);
  async function from(tensors: Tensors) {
    const all = await Promise.all(parts.map(({ name }) => tensors(name, { positions })));
    return positions.map((_, at) => {
      const [scores, chosen, weights] = all.map((tensor) => [...row(tensor, at)]);
      return { scores, chosen, weights };
    });
  }
  const [routes, before] = await Promise.all([from(own), unedited && from(unedited)]);
  const [router, , weights] = parts;
  return {
    router,
    weights,
    routes: new Map(positions.map((token, at) => [
      token,
      { ...routes[at], before: before?.[at], forced: forcedFor(token, router, recipe) },
    ])),
  };
}
