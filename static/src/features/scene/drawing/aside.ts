/** The closed tower's name, and the way by which the encoder's output reaches the decoder. */

import type { Vector3 } from "three";
import { parametersOf } from "../../../model/parts.ts";
import { counted } from "../../../basics/numbers.ts";
import { capitalised } from "../../../basics/visible.ts";
import { opens } from "../../../model/layers.ts";
import { type Layout, levelOf, type Placed } from "../plan/layout.ts";
import { bent, combine, type Drawing, type Label, point } from "./shapes.ts";

/** From the encoder's right end, up or down at `x`, and on to `end`. It may then turn up. */
function drawFeed(from: Placed, x: number, end: Vector3, rise = 0): Partial<Drawing> {
  const start = point(from.box.max.x, levelOf(from), end.z);
  const corners = [start, point(x, start.y, end.z), point(x, end.y, end.z), end];
  return {
    rods: bent(rise ? [...corners, point(end.x, end.y + rise, end.z)] : corners),
    marks: [{ at: point(end.x - (rise ? 34 : 13), end.y, end.z), sign: "read" }],
  };
}

export function drawAside({ placed, closed, pipeX }: Layout): Drawing {
  const tower = placed.filter(({ layer }) => opens(layer));
  if (!tower.length) return combine([]);
  const [tiles, embedding, slab, output] = tower;
  const { min, max } = tiles.box;
  const [middle, { stack, onSource }] = [(min.x + max.x) / 2, tiles.layer];
  const name: Omit<Label, "text" | "style"> = { at: point(middle, min.y, max.z), lie: "face" };
  const parameters = parametersOf(tower.flatMap(({ layer }) => layer.parts));
  const labels: Label[] = [
    { ...name, text: capitalised(stack!), style: "tower strong", shift: [0, 15] },
    { ...name, text: counted(parameters, "parameter"), style: "tower", size: 11, shift: [0, 30] },
  ];
  if (closed > 0.5) return combine([{ labels }]);

  const rods = [[embedding, slab], [slab, output]].flatMap(([below, above]) =>
    [min.x + 16, max.x - 16].map((x) => ({
      points: [point(x, below.box.max.y), point(x, above.box.min.y)],
      radius: 1.8,
      paint: "metal",
    }))
  );
  // Opened, cross-attention has its threads to show the way.
  const folded = placed.find(({ layer }) => layer.folded && layer.cross);
  const top = placed.findLast(({ layer }) => !layer.aside)!;
  const feed = !onSource
    ? drawFeed(top, slab.box.min.x - 28, point(slab.box.min.x, levelOf(slab)))
    : folded &&
      drawFeed(output, pipeX - 24, point(folded.box.min.x + 30, levelOf(folded) - 18, 14), 18);
  return combine([{ labels, rods }, feed ?? {}]);
}
