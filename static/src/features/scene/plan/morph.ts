/** A layout part of the way from one design to another. */

import { Box3, MathUtils } from "three";
import type { Layout, Placed } from "./layout.ts";

const { lerp } = MathUtils;

/** A step grows out of the one of the same name. A source's tower keeps to its own. */
const identity = ({ layer: { step, onSource } }: Placed) => `${onSource} ${step}`;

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
    layout.placed.find((other) => identity(other) === identity(one));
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
