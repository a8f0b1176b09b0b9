/** The plates that carry a tensor's values, and the slabs that stand for other blocks. */

import type { Box3 } from "three";
import { counted } from "../../text/numbers.ts";
import { followsOneToken, type Panel, rowSize, shortName } from "../plan/layers.ts";
import type { Layout, Placed } from "../plan/layout.ts";
import { gridFor } from "./cells.ts";
import {
  combine,
  cornersOf,
  type Drawing,
  type Patch,
  point,
  RIM,
  type Sheet,
  stripOf,
  topOf,
} from "./shapes.ts";
import { quoted, type Recording, type Rows } from "./subject.ts";

const MOST_LEAVES = 3;

/** Corners square up as the block closes, so that its seams shut. */
const radiusOf = (closed: number) => 7 - 5.8 * closed;

const letterRoom = ({ letter }: Panel) => letter ? 22 + letter.length * 5 : RIM;

/** The part of a panel's top face that holds cells. */
export const fieldOf = (panel: Panel, box: Box3) => topOf(box, letterRoom(panel));

/**
 * The value of a pin of full height, and the range of their colours. Both follow the strongest
 * units: where few are active, the rest would otherwise set the scale.
 */
export function pinScale({ values, range }: Rows) {
  const sizes = values.map(Math.abs).sort();
  const full = sizes[Math.ceil((sizes.length - 1) * 0.998)] || 1;
  return { full, range: Math.max(range, full * 0.4) };
}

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
    const { part } = panel;
    const { box, openDepth } = plates[slot];
    const field = fieldOf(panel, box);
    const rows = recording.rows.get(part.name)!;
    const shape = part.shape.filter((size) => size !== null);
    const count = rowSize(part);

    function patch(sheet: Sheet, position: number, row: number): Patch {
      const size: [number, number] = [sheet.across.x, openDepth * 0.82];
      return {
        ...sheet,
        ...rows,
        values: rows.values.subarray(row * count, (row + 1) * count),
        tensor: part.name,
        position,
        title: `${layer.title} · ${quoted(recording, position)}`,
        shape,
        size,
        grid: gridFor(shape, size, layer.kind === "pins" ? 1.15 : 0.8),
      };
    }

    const tints = [{ ...field, paint: "panel" }];
    if (followsOneToken(layer)) {
      const whole = patch(stripOf(field, { from: 0, to: 1 }, 1), recording.position, 0);
      const height = Math.min(headroom * 3.4, openDepth * 0.24 * layout.explode);
      if (layer.kind !== "pins") return { tints, patches: [whole] };
      const { full, range } = pinScale(rows);
      return {
        tints,
        patches: [{
          ...whole,
          range,
          pins: { height, full, activeOnly: part.op === "activation" },
        }],
      };
    }
    const margin = Math.min(2.2, field.across.x / recording.columns.length / 18) *
      Number(layer.kind !== "heads");
    const followed = recording.columns.find(({ position }) => position === recording.position)!;
    const frame = cornersOf(stripOf(field, followed));
    return {
      tints,
      patches: recording.columns.map((column, row) =>
        patch(stripOf(field, column, margin), column.position, row)
      ),
      strokes: [{ points: [...frame, frame[0]], width: 1.3, paint: "selection" }],
    };
  }));
}

export function drawPanels(
  { layer, plates }: Placed,
  closed: number,
  live: boolean,
  selected: string | null,
) {
  const chosen = layer.panels.some(({ part }) => shortName(part.name) === selected);
  const solids = layer.panels.map(({ part }, slot) => ({
    box: plates[slot].box,
    radius: radiusOf(closed),
    finish: live ? "plate" as const : "line" as const,
    // A selected part without a plate of its own lights the whole layer that stands for it.
    selected: chosen ? shortName(part.name) === selected : selected !== null,
    choice: { part: shortName(part.name) },
    tip: { title: layer.title, note: part.name },
  }));
  return { solids };
}

export function drawSlab({ layer, box }: Placed, closed: number): Partial<Drawing> {
  const { count, nearest, side } = layer.blocks!;
  const leaves = Math.min(count, MOST_LEAVES);
  const text = counted(count, `${side} block`);
  const level = (leaf: number) => box.min.y + (box.max.y - box.min.y) * leaf / leaves;
  const solids = Array.from({ length: closed > 0.5 ? 1 : leaves }, (_, leaf) => {
    const slice = box.clone();
    if (closed <= 0.5) [slice.min.y, slice.max.y] = [level(leaf), level(leaf + 1)];
    const tip = { title: layer.title, note: `Click to open block ${nearest}` };
    return {
      box: slice,
      radius: radiusOf(closed),
      finish: "ghost" as const,
      choice: { block: nearest },
      tip,
    };
  });
  const at = point((box.min.x + box.max.x) / 2, box.max.y);
  return { solids, labels: closed ? [] : [{ at, text, style: "slab", size: 11, lie: "face" }] };
}
