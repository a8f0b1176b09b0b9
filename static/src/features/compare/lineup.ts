/** The plans of several models on the same rows, so that their drawings line up. */

import type { ModelDescription } from "../../api/types.ts";
import type { Layer } from "../../model/layers.ts";
import { towerOf } from "../../model/parts.ts";
import { towerLayers } from "../../model/plan/towers.ts";
import { type Face, faceOf, groupOf } from "../../model/roles/designs/faces.ts";
import { merged } from "./merged.ts";

export interface Row {
  id: string;
  /** A sub-layer's role, or `input` or `output` outside them. */
  group: string;
  face: Face;
  /** The model's own. With none, the row is another model's, and `lacked` is that one's layer. */
  layer?: Layer;
  lacked?: Layer;
}

export const feeds = (from: Layer, to: Layer) =>
  to.parts.some(({ reads }) => from.parts.some(({ name }) => reads.includes(name)));

/** Where only some blocks have a part, one of those is drawn. */
function fullestBlock(model: ModelDescription): number {
  const { name } = towerOf(model);
  const own = model.parts.filter(({ stack, block }) => stack === name && block !== null);
  const blocks = [...Map.groupBy(own, ({ block }) => block!)];
  return blocks.reduce((most, next) => next[1].length > most[1].length ? next : most)[0];
}

/** The last tower's. What the blocks share, such as a bias by distance, stands where it is read. */
function ownRows(model: ModelDescription): Row[] {
  const layers = towerLayers(model, null, fullestBlock(model));
  const readerOf = (layer: Layer) =>
    layer.inBlock || layer.junction
      ? undefined
      : layers.find((other) => other.inBlock && feeds(layer, other));
  const start = layers.findIndex(({ inBlock }) => inBlock);
  const rows = layers.filter((layer) => !readerOf(layer)).flatMap((host) => {
    const outside = layers.indexOf(host) < start || host.junction?.kind === "start";
    const group = outside ? "input" : host.inBlock && groupOf(model, host) || "output";
    return [...layers.filter((layer) => readerOf(layer) === host), host].flatMap((layer) => {
      const face = faceOf(layer, group);
      return face ? { id: `${group}.${face.row}`, group, face, layer } : [];
    });
  });
  return rows.filter((row) => row === rows.find(({ id }) => id === row.id));
}

/** For each model, from the bottom up. */
export function linedUp(models: ModelDescription[]): Row[][] {
  const all = models.map(ownRows);
  const ids = merged(all.map((rows) => [...new Set(rows.map(({ group }) => group))]))
    .flatMap((group) =>
      merged(all.map((rows) => rows.filter((row) => row.group === group).map(({ id }) => id)))
    );
  return all.map((own) =>
    ids.map((id) => {
      const { layer, ...row } = [...own, ...all.flat()].find((row) => row.id === id)!;
      return own.some((row) => row.id === id) ? { ...row, layer } : { ...row, lacked: layer };
    })
  );
}
