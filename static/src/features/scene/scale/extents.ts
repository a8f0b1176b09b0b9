/** Each layer's tensors and matrices as rectangles of numbers, and how many of them are drawn. */

import { product } from "../../../basics/arrays.ts";
import { allCells, shownGrid } from "../drawing/cells.ts";
import type { Patch } from "../drawing/shapes.ts";
import type { Subject } from "../drawing/subject.ts";
import { isByKey, type Layer, opens, rowSize } from "../../../model/layers.ts";

/** In numbers. */
export interface Extent {
  across: number;
  down: number;
}

export interface Measured {
  layer: Layer;
  /** Side by side. */
  values: Extent[];
  weights: Extent[];
  drawn: number;
}

export const areaOf = (extents: Extent[]) =>
  extents.reduce((sum, { across, down }) => sum + across * down, 0);

const BLUEPRINT_TOKENS = 1024;

export const tokensOf = ({ recording, model }: Subject) =>
  recording?.tokens.length ?? Math.min(model.sizes.position, BLUEPRINT_TOKENS);

/** A matrix lies on its longer side. One with an axis for heads is a matrix all the same. */
function matrixOf(shape: number[], width: number): Extent {
  const other = product(shape) / width;
  return { across: Math.max(width, other), down: Math.min(width, other) };
}

export function measure(subject: Subject, patches: Patch[]): Measured[] {
  const [tokens, other] = [tokensOf(subject), subject.recording?.other?.tokens.length];
  const width = subject.model.sizes.channel;
  const keys = subject.recording?.cross ? other ?? tokens : tokens;
  return subject.layers.filter((layer) => !opens(layer)).toReversed().map((layer) => {
    const down = layer.aside ? keys : tokens;
    const names = layer.panels.map(({ part }) => part.name);
    const own = patches.filter(({ tensor, down }) => names.includes(tensor) && !down.y);
    const matrices = layer.parts.flatMap(({ weights }) => weights)
      .filter(({ name, shape }) => shape.length > 1 && !name.endsWith("bias"));
    return {
      layer,
      values: layer.panels.map(({ part }) => (
        {
          across: rowSize(part) * (layer.kind === "attention" ? keys : isByKey(part) ? down : 1),
          down,
        }
      )),
      weights: [...new Map(matrices.map(({ name, shape }) => [name, shape])).values()]
        .map((shape) => matrixOf(shape, shape.includes(width) ? width : shape[0])),
      drawn: own.reduce((sum, patch) => sum + allCells(patch, shownGrid(patch, 1)).length, 0),
    };
  }).filter(({ layer, weights }) =>
    !layer.blocks &&
    (weights.length || layer.role === "units" || /pins|attention/.test(layer.kind))
  );
}
