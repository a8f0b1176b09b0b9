/** Line work for a model without weights: its true divisions and counts, and no values. */

import type { ModelDescription } from "../../../api/types.ts";
import { upTo } from "../../../basics/arrays.ts";
import { counted, formatCount } from "../../../basics/numbers.ts";
import type { Layer } from "../../../model/layers.ts";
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
import { answerCount, chancesOf } from "../../../model/task.ts";
import { answerWords } from "../../../model/roles/answers.ts";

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
function drawHeads({ box, headroom }: Placed, { sizes }: ModelDescription): Partial<Drawing> {
  const [deck, group] = [topOf(box), sizes.head / sizes.kv_head];
  const [deep, tall] = [box.max.z * 0.62, headroom * 0.62];
  const strokes = upTo(sizes.head).map((head): Stroke => {
    const shared = Math.floor(head / group);
    const along = (shared + 0.5 + ((head % group + 0.5) / group - 0.5) * 0.8) / sizes.kv_head;
    const origin = point(onSheet(deck, along, 0).x, box.max.y, -deep);
    const leaf = cornersOf({ origin, across: point(0, 0, 2 * deep), down: point(0, tall) });
    return {
      points: [...leaf, leaf[0]],
      width: sizes.head > 48 ? 0 : 1.1,
      paint: [head, "stage", 0.2],
      tip: { title: `Head ${head}`, note: `Reads key/value head ${shared}` },
    };
  });
  return { strokes: [...ruled(deck, sizes.kv_head, 1), ...strokes] };
}

/** Each head of cross-attention reaches back to the source. */
function drawReach(source: Placed, { placed, pipeX }: Layout, heads: number): Partial<Drawing> {
  const deck = placed.find(({ layer }) => layer.kind === "attention")!;
  const strokes = upTo(heads).map((head): Stroke => {
    const height = (head + 0.5) / heads;
    const lane = { height, foremost: false, loop: 0 };
    const [from, to] = [
      onSheet(topOf(source.box), 1 - height, 0.5),
      onSheet(topOf(deck.box), height, 0.5),
    ];
    return {
      points: inDashes(bridge(from, to, lane, deck.headroom, pipeX - 12)),
      width: 1.1,
      broken: true,
      paint: [head, "stage", 0.2],
      tip: { title: `Head ${head}`, note: "It can look at any source token" },
    };
  });
  return { strokes };
}

export function wordsFor(layer: Layer, model: ModelDescription): string | null {
  const { sizes } = model;
  if (layer.kind === "source") return "every source token";
  if (layer.kind === "tokens") return `up to ${counted(sizes.position, "token")}`;
  if (layer.kind === "bars") {
    const all = counted(answerCount(model), answerWords(model).entry);
    return chancesOf(model) === "none" ? all : `a probability for each of ${all}`;
  }
  if (layer.kind !== "attention") return null;
  return sizes.head === sizes.kv_head
    ? `${counted(sizes.head, "head")}, each ${sizes.head_channel} wide`
    : `${sizes.head} query heads share ${counted(sizes.kv_head, "key/value head")}`;
}

export function drawBlueprint(placed: Placed, model: ModelDescription, layout: Layout): Drawing {
  const { closed } = layout;
  const { layer, box, plates } = placed;
  const caption = wordsFor(layer, model);
  const pieces: Partial<Drawing>[] = [];
  if (caption && closed <= 0.5) pieces.push({ labels: [onFront(box, caption, "caption")] });
  if (layer.kind === "tokens") {
    pieces.push({ solids: [{ box, radius: 4, finish: "line" }] });
  }
  const leaved = layer.kind === "attention" && !layer.cross;
  if (leaved && closed <= 0.5) pieces.push(drawHeads(placed, model));
  if (layer.kind === "source" && closed <= 0.5) {
    pieces.push(drawReach(placed, layout, model.sizes.head));
  }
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
