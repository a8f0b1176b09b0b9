/** Line work for a model without weights: its true divisions and counts, and no values. */

import type { Spec } from "../../../api/types.ts";
import { counted, formatCount } from "../../../basics/numbers.ts";
import type { Layer } from "../../../model/plan/layers.ts";
import type { Layout, Placed } from "../plan/layout.ts";
import { fieldOf } from "./plates.ts";
import {
  combine,
  cornersOf,
  type Drawing,
  onFront,
  onSheet,
  point,
  type Sheet,
  type Stroke,
  topOf,
} from "./shapes.ts";
import { bridge, inDashes } from "./threads.ts";

const FAINT: Stroke["paint"] = ["text-3", "stage", 0.55];

/** A sheet's outline, divided into `columns` × `rows`. */
function ruled(sheet: Sheet, columns: number, rows: number): Stroke[] {
  // A plate that grows from a sliver starts too thin for a single row.
  const shares = (count: number) =>
    Array.from({ length: count + 1 }, (_, line) => line / (count || 1));
  return [
    ...shares(columns).map((along) => [onSheet(sheet, along, 0), onSheet(sheet, along, 1)]),
    ...shares(rows).map((deep) => [onSheet(sheet, 0, deep), onSheet(sheet, 1, deep)]),
  ].map((points) => ({ points, width: 0, paint: FAINT }));
}

/** One upright leaf for each query head, standing on the key/value head that it reads. */
function drawHeads({ box, headroom }: Placed, { heads, kv_heads }: Spec): Partial<Drawing> {
  const deck = topOf(box);
  const group = heads / kv_heads;
  const pitch = deck.across.x / kv_heads;
  const [deep, tall] = [box.max.z * 0.62, headroom * 0.62];
  const strokes = Array.from({ length: heads }, (_, head): Stroke => {
    const within = 0.5 + ((head % group + 0.5) / group - 0.5) * 0.8;
    const x = deck.origin.x + (Math.floor(head / group) + within) * pitch;
    const origin = point(x, box.max.y, -deep);
    const leaf = cornersOf({ origin, across: point(0, 0, 2 * deep), down: point(0, tall) });
    return {
      points: [...leaf, leaf[0]],
      width: heads > 48 ? 0 : 1.1,
      paint: [head, "stage", 0.2],
      tip: { title: `Head ${head}`, note: `Reads key/value head ${Math.floor(head / group)}` },
    };
  });
  return { strokes: [...ruled(deck, kv_heads, 1), ...strokes] };
}

/** Each head of cross-attention reaches back to the source. */
function drawReach(source: Placed, { placed, pipeX }: Layout, { heads }: Spec): Partial<Drawing> {
  const deck = placed.find(({ layer }) => layer.kind === "attention")!;
  const strokes = Array.from({ length: heads }, (_, head): Stroke => {
    const height = (head + 0.5) / heads;
    const [from, to] = [
      onSheet(topOf(source.box), 1 - height, 0.5),
      onSheet(topOf(deck.box), height, 0.5),
    ];
    const points = bridge(
      from,
      to,
      { height, foremost: false, loop: 0 },
      deck.headroom,
      pipeX - 12,
    );
    return {
      points: inDashes(points),
      width: 1.1,
      broken: true,
      paint: [head, "stage", 0.2],
      tip: { title: `Head ${head}`, note: "It can look at any source token" },
    };
  });
  return { strokes };
}

export function wordsFor(layer: Layer, spec: Spec): string | null {
  if (layer.kind === "source") return "every source token";
  if (layer.kind === "tokens") return `up to ${counted(spec.context, "token")}`;
  if (layer.kind === "bars") {
    return `a probability for each of ${counted(spec.vocabulary, "token")}`;
  }
  if (layer.kind !== "attention") return null;
  return spec.heads === spec.kv_heads
    ? `${counted(spec.heads, "head")}, each ${spec.head_width} wide`
    : `${spec.heads} query heads share ${counted(spec.kv_heads, "key/value head")}`;
}

export function drawBlueprint(placed: Placed, spec: Spec, layout: Layout): Drawing {
  const { closed } = layout;
  const { layer, box, plates } = placed;
  const caption = wordsFor(layer, spec);
  const pieces: Partial<Drawing>[] = [];
  if (caption && closed <= 0.5) pieces.push({ labels: [onFront(box, caption, "caption")] });
  if (layer.kind === "tokens") {
    pieces.push({ solids: [{ box, radius: 4, finish: "line" }] });
  }
  const leaved = layer.kind === "attention" && layer.group !== "Cross-attention";
  if (leaved && closed <= 0.5) pieces.push(drawHeads(placed, spec));
  if (layer.kind === "source" && closed <= 0.5) pieces.push(drawReach(placed, layout, spec));
  if (caption) return combine(pieces);

  return combine(layer.panels.map((panel, slot) => {
    const field = fieldOf(panel, plates[slot].box);
    const [, size] = panel.part.shape as number[];
    if (layer.kind === "heads") return { strokes: ruled(field, size, 1) };
    if (layer.kind !== "pins") return { strokes: ruled(field, 1, 1) };
    const text = `${formatCount(size)} units`;
    const at = onSheet(field, panel.letter ? 0.72 : 0.5, 0.5);
    return {
      strokes: ruled(field, Math.round(field.across.x / 12), Math.round(field.down.z / 14)),
      labels: [{ at, text, style: "caption haloed", lie: "face" }],
    };
  }));
}
