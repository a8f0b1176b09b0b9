/** The layers that a pass goes through, from the embedding to the chances. */

import type { ModelDescription } from "../../../api/types.ts";
import { upTo } from "../../../basics/arrays.ts";
import type { Layer } from "../../../model/layers.ts";
import { towerOf } from "../../../model/parts.ts";
import { towerLayers } from "../../../model/plan/towers.ts";

export interface Stop {
  /** The one that is open meanwhile. */
  block: number;
  layer: Layer;
}

export function stopsOf(model: ModelDescription): Stop[] {
  const { name, blocks } = towerOf(model);
  return upTo(blocks).flatMap((block) => {
    const layers = towerLayers(model, name, block)
      .filter(({ kind, parts }) => kind !== "slab" && parts.length);
    const start = block ? layers.findIndex(({ inBlock }) => inBlock) : 0;
    const stop = block < blocks - 1 ? layers.findLastIndex(({ inBlock }) => inBlock) + 1 : Infinity;
    return layers.slice(start, stop).map((layer) => ({ block, layer }));
  });
}
