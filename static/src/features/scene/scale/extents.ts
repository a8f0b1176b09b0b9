/** Each layer's tensors and matrices as rectangles of numbers, and how many of them are drawn. */

import { product, sum } from "../../../basics/arrays.ts";
import { allCells, gridToPrint, shownGrid } from "../drawing/cells.ts";
import type { Grid, Patch } from "../drawing/shapes.ts";
import type { Subject } from "../drawing/subject.ts";
import { isByKey, type Layer, opens, rowSize, sampleOfExperts } from "../../../model/layers.ts";

/** In numbers. */
export interface Extent {
  across: number;
  down: number;
}

export interface Tiles extends Grid {
  /** The experts that work on the followed token. A blueprint has a sample. */
  working: number[];
}

export interface Measured {
  layer: Layer;
  /** Side by side. */
  values: Extent[];
  weights: Extent[];
  drawn: number;
  /** Of a mixture: `weights` is then one rectangle, with a tile for each expert. */
  tiles?: Tiles;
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

/** An expert's matrices lie side by side in its tile. Together the tiles are wider than tall. */
function shelved({ model: { sizes }, recording }: Subject, matrices: { shape: number[] }[]) {
  const { expert: count, channel: down } = sizes;
  const across = sum(matrices.map(({ shape }) => product(shape))) / count / down;
  const grid = gridToPrint(count, Math.sqrt(4 * count * down / across));
  const route = recording?.routing?.routes.get(recording.position);
  return {
    weights: [{ across: across * grid.columns, down: down * grid.rows }],
    tiles: { ...grid, working: recording ? route?.chosen ?? [] : sampleOfExperts(sizes) },
  };
}

export function measure(subject: Subject, patches: Patch[]): Measured[] {
  const [tokens, other] = [tokensOf(subject), subject.recording?.other?.tokens.length];
  const width = subject.model.sizes.channel;
  const keys = subject.recording?.cross ? other ?? tokens : tokens;
  return subject.layers.filter((layer) => !opens(layer)).toReversed().map((layer) => {
    const down = layer.aside ? keys : tokens;
    const names = layer.panels.map(({ part }) => part.name);
    const own = patches.filter(({ tensor, down, slot }) =>
      names.includes(tensor) && (!down.y || slot !== undefined)
    );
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
      ...layer.kind === "shelf" && shelved(subject, matrices),
    };
  }).filter(({ layer, weights }) =>
    !layer.blocks &&
    (weights.length || layer.role === "units" || /pins|attention/.test(layer.kind))
  );
}
