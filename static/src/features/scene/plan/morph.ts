/** A layout part of the way from one design to another. */

import { Box3, MathUtils } from "three";
import type { Layout, Placed } from "./layout.ts";

const { lerp } = MathUtils;

/** A gated MLP's two banks grow out of a plain one's up projection. An encoder keeps to its own. */
const roleOf = ({ layer: { key, stack } }: Placed) =>
  `${stack === "encoder"} ${key.replace("mlp.gate", "mlp.pre").replace("aside.", "")}`;

const blend = (from: Box3, to: Box3, share: number) =>
  new Box3(from.min.clone().lerp(to.min, share), from.max.clone().lerp(to.max, share));

/** Next to no depth, so that a plate can grow from it or shrink to it. */
function sliver(box: Box3): Box3 {
  const thin = box.clone();
  [thin.min.z, thin.max.z] = [-0.5, 0.5];
  return thin;
}

export function morphed(from: Layout, to: Layout, share: number): Layout {
  const twinIn = (layout: Layout, one: Placed) =>
    layout.placed.find((other) => roleOf(other) === roleOf(one));
  const placed = to.placed.map((end) => {
    const start = twinIn(from, end);
    return {
      layer: end.layer,
      box: blend(start?.box ?? sliver(end.box), end.box, share),
      headroom: lerp(start?.headroom ?? 0, end.headroom, share),
      plates: end.plates.map(({ box, openDepth }, slot) => (
        { box: blend(start?.plates[slot]?.box ?? sliver(box), box, share), openDepth }
      )),
    };
  });
  const leaving = from.placed.filter((start) => !twinIn(to, start))
    .map(({ box }) => blend(box, sliver(box), share));
  return { ...to, placed, leaving, pipeX: lerp(from.pipeX, to.pipeX, share) };
}
