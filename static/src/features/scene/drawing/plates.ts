/** The plates that carry a tensor's values, and the slabs that stand for other blocks. */

import type { Box3 } from "three";
import { greatest } from "../../../basics/arrays.ts";
import { counted } from "../../../basics/numbers.ts";
import {
  isByKey,
  type Layer,
  loneToken,
  opens,
  type Panel,
  rowSize,
} from "../../../model/layers.ts";
import { type Layout, MOST_STOREYS, type Placed } from "../plan/layout.ts";
import { gridFor, gridToPrint, placeOf, PRINTED } from "./cells.ts";
import {
  combine,
  cornersOf,
  type Drawing,
  onSheet,
  type Patch,
  point,
  RIM,
  type Sheet,
  stripOf,
  topOf,
} from "./shapes.ts";
import { columnOf, lineOf, quoted, type Recording } from "./subject.ts";

const MOST_LEAVES = 3;
/** The share of the units, the strongest, that stand up as pins. */
const STANDING = 0.08;

/** Corners square up as the block closes, so that its seams shut. */
const radiusOf = (closed: number) => 7 - 5.8 * closed;

const letterRoom = ({ letter }: Panel) => letter ? 22 + letter.length * 5 : RIM;

/** The part of a panel's top face that holds cells. */
export const fieldOf = (panel: Panel, box: Box3) => topOf(box, letterRoom(panel));

/**
 * The values of the least pin and of one of full height, and the range of their colours. All follow
 * the strongest units: where few are active, the rest would otherwise set the scale.
 */
export function pinScale(values: Float32Array, standing = STANDING) {
  const sizes = values.map((value) => Number.isFinite(value) ? Math.abs(value) : 0).sort();
  const quantile = (share: number) => sizes[Math.ceil((sizes.length - 1) * share)];
  const full = quantile(0.9993) || quantile(1) || 1;
  const least = Math.max(quantile(1 - standing), full * 0.08);
  return { least, full, range: Math.max(least * 1.5, full * 0.4) };
}

/** A panel's values on `field`: a patch for each column, or the followed token's over all of it. */
export function patchesOn(
  field: Sheet,
  depth: number,
  layer: Layer,
  panel: Panel,
  recording: Recording,
  narrowest: number = PRINTED.solid,
): Patch[] {
  const { part } = panel;
  const rows = recording.rows.get(part.name);
  if (!rows) return [];
  const shape = part.shape.filter((size) => size !== null);
  const count = Math.ceil(rowSize(part) / rows.step);
  const position = loneToken(layer, panel, recording.position);
  const line = lineOf(recording, layer);
  const columns = position === null ? line.columns : [{ position, from: 0, to: 1 }];
  const margin = layer.printed
    ? 2.5
    : layer.kind === "heads"
    ? 0
    : Math.min(1.4, field.across.x / columns.length / 24);
  // A trace's sources then stand in the order of their channels.
  const inLine = panel.only !== undefined && (layer.kind === "norm" || layer.kind === "plate");
  const gridOf = (size: [number, number]) =>
    layer.printed
      ? gridToPrint(rowSize(part), size[0] / narrowest)
      : inLine
      ? { columns: rowSize(part), rows: 1 }
      : gridFor(shape, size, layer.kind === "pins" ? 1.15 : 0.8);
  const sizeOf = (column: typeof columns[0]): [number, number] => [
    stripOf(field, column, margin).across.x,
    depth,
  ];
  // Columns differ in width only where there are two towers.
  const shared = layer.stack ? null : gridOf(sizeOf(columns[0]));
  const query = isByKey(part) ? recording.position : undefined;
  const looking = query === undefined ? "" : `${quoted(line, query)} on `;
  return columns.map((column, row) => {
    const size = sizeOf(column);
    const [values, own, before, gradient] = [rows.values, rows.own, rows.before, rows.gradient]
      .map((all) => all?.subarray(row * count, (row + 1) * count));
    const patch = {
      ...stripOf(field, column, margin),
      ...rows,
      values: values!,
      own,
      before,
      gradient,
      dim: layer.dim,
      tensor: part.name,
      part: part.short,
      role: part.role,
      choice: plateLive(layer, panel).choice,
      position: column.position,
      query,
      printed: layer.printed,
      title: `${layer.title} · ${looking}${quoted(line, column.position)}`,
      shape,
      size,
      grid: shared ?? gridOf(size),
    };
    // So few values have no outliers to clip.
    if (layer.printed) return { ...patch, centre: 0, range: greatest(rows.values) || 1 };
    if (layer.kind !== "pins") return patch;
    const { range, ...scale } = pinScale(rows.values, STANDING / layer.slots);
    const activeOnly = part.op === "activation" && !own;
    return { ...patch, range, pins: { ...scale, height: 0, activeOnly } };
  });
}

/** Where the MLP units that are switched off lie on a patch. */
export const unitsOff = (patch: Patch, { off }: Recording) =>
  (patch.role === "units" ? off.units : []).map((unit) => placeOf(patch, unit))
    .map(({ along, deep }) => onSheet(patch, along, deep));

export const isOff = ({ parts }: Layer, recording: Recording | null) =>
  parts.some(({ name }) => recording?.off.parts.includes(name));

export function drawLetters({ layer, plates }: Placed): Partial<Drawing> {
  return {
    labels: layer.panels.flatMap((panel, slot) => {
      if (!panel.letter) return [];
      const { min, max } = plates[slot].box;
      const at = point(min.x + letterRoom(panel) / 2, max.y);
      return { at, text: panel.letter, style: "letter strong", size: max.z < 14 ? 10 : 12 };
    }),
  };
}

export function drawValues(placed: Placed, recording: Recording, layout: Layout): Drawing {
  const { layer, plates, headroom } = placed;
  return combine(layer.panels.map((panel, slot) => {
    const { box, openDepth } = plates[slot];
    const field = fieldOf(panel, box);
    const height = Math.min(headroom * 5, openDepth * 0.18 * layout.explode);
    const patches = patchesOn(field, openDepth * 0.82, layer, panel, recording)
      .map((patch) => ({ ...patch, pins: patch.pins && { ...patch.pins, height } }));
    // What is switched off is line work, as in a blueprint. It still has changes and a gradient.
    if (isOff(layer, recording) && !patches[0]?.own) return {};
    const tints = [{ ...field, paint: layer.kind === "pins" ? "bed" : "tray" }];
    const marks = patches.flatMap((patch) =>
      unitsOff(patch, recording).map((at) => ({ at, sign: "cut" as const }))
    );
    const lone = loneToken(layer, panel, recording.position) !== null;
    if (lone || layer.aside || recording.columns.length === 1) return { tints, patches, marks };
    const frame = cornersOf(stripOf(field, columnOf(recording, recording.position)!));
    return {
      tints,
      patches,
      strokes: [{ points: [...frame, frame[0]], width: 1.3, paint: "selection" }],
    };
  }));
}

/** What a click and a hover on a plate do. */
export function plateLive(layer: Layer, { part }: Panel) {
  const tower = opens(layer);
  return {
    choice: tower ? { tower } : {
      part: part.short,
      ...!layer.inBlock && part.block !== null && { block: part.block },
    },
    tip: { title: layer.title, note: tower ? `Click to open the ${tower}` : part.name },
  };
}

export function drawPanels(
  { layer, plates, box }: Placed,
  { closed, pipeX }: Layout,
  recording: Recording | null,
  selected: string | null,
) {
  const live = !!recording && !isOff(layer, recording);
  const chosen = layer.panels.some(({ part }) => part.short === selected);
  const look = {
    radius: radiusOf(closed),
    floating: live && closed === 0,
    finish: live ? "plate" as const : "line" as const,
  };
  if (layer.kind === "source") return { solids: [{ ...look, box }] };
  if (layer.kind === "shelf" && closed <= 0.5) return {};
  // A step with no row for each token still has its plate, which is left empty.
  if (layer.kind === "plate" && !plates.length) {
    return { solids: [{ ...look, box, selected: !!selected, choice: { part: layer.selects } }] };
  }
  // After an addition, a norm lies across the pipe itself.
  const reach = (plate: Box3) =>
    layer.junction?.kind === "norm"
      ? plate.clone().expandByPoint(point(pipeX - 22, plate.min.y))
      : plate;
  const solids = layer.panels.map((panel, slot) => ({
    ...look,
    box: reach(plates[slot].box),
    // A selected part without a plate of its own lights the whole layer that stands for it.
    selected: chosen ? panel.part.short === selected : selected !== null,
    ...plateLive(layer, panel),
  }));
  return { solids };
}

export function drawSlab({ layer, box }: Placed, closed: number): Partial<Drawing> {
  const { count, nearest, side } = layer.blocks!;
  const leaves = Math.min(count, layer.aside ? MOST_STOREYS : MOST_LEAVES);
  const tower = opens(layer);
  const text = counted(count, `${side} block`);
  const level = (leaf: number) => box.min.y + (box.max.y - box.min.y) * leaf / leaves;
  const solids = Array.from({ length: closed > 0.5 ? 1 : leaves }, (_, leaf) => {
    const slice = box.clone();
    if (closed <= 0.5) [slice.min.y, slice.max.y] = [level(leaf), level(leaf + 1)];
    const tip = {
      title: layer.title,
      note: `Click to open ${tower ? `the ${tower}` : `block ${nearest}`}`,
    };
    return {
      box: slice,
      radius: radiusOf(closed),
      finish: "ghost" as const,
      choice: tower ? { tower } : { block: nearest },
      tip,
    };
  });
  // On the front, since a short window leaves no room between its top and the plate above.
  const at = point((box.min.x + box.max.x) / 2, (box.min.y + box.max.y) / 2, box.max.z);
  return { solids, labels: closed ? [] : [{ at, text, style: "slab", size: 12, lie: "face" }] };
}
