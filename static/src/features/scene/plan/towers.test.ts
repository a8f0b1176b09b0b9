import assert from "node:assert/strict";
import { HOME_VIEW } from "../../../selection/selection.ts";
import { drawAttention } from "../drawing/attention.ts";
import { drawBody } from "../drawing/block.ts";
import { calloutsOf } from "../drawing/callouts.ts";
import { gridToPrint } from "../drawing/cells.ts";
import type { Recording, Subject } from "../drawing/subject.ts";
import { threadsOf } from "../drawing/weighing.ts";
import { flatSheet } from "../flat/sheet.ts";
import { inBlock, MODELS, OPTIONS, subjectOf, VIEWPORTS } from "../../../../tests/specimens.ts";
import { planOf, tokensOf } from "../plan/sites.ts";
import { cameraFor, inView, project, rayThrough } from "./camera.ts";
import { spaceColumns } from "./columns.ts";
import { layOut } from "./layout.ts";
import { layersOf, type Place } from "../../../model/plan/towers.ts";

const CROSS: Place = { stack: "decoder", block: 2, sublayer: "cross_attn" };
const PLACES: Place[] = [CROSS, { ...CROSS, sublayer: "attn" }, {
  ...inBlock(0),
  stack: "encoder",
}];

/** The last of 3 target tokens looks at a source of 14, as the plain specimen's does at its own. */
function translating(): Subject {
  const [plain, model] = [subjectOf("plain"), MODELS.towers];
  const other = plain.recording!;
  const recording: Recording = {
    ...other,
    ...spaceColumns([0, 1, 2], 3),
    tokens: other.tokens.slice(0, 3),
    position: 2,
    other,
    cross: true,
    mask: null,
    rows: new Map(),
    stream: new Map(),
  };
  return { ...plain, ...CROSS, model, layers: layersOf(model, CROSS), recording };
}

Deno.test("the encoder stands left of the decoder, both in view, and no layer hides another", () => {
  for (const viewport of [...VIEWPORTS, { width: 588, height: 540 }]) {
    for (const place of PLACES) {
      const layout = layOut(layersOf(MODELS.towers, place), viewport, 1);
      const camera = cameraFor(layout, HOME_VIEW, viewport);
      const [left, right] = ["encoder", "decoder"].map((stack) =>
        layout.placed.filter(({ layer }) => layer.stack === stack)
          .flatMap(({ box }) => [box.min, box.max].map((corner) => project(camera, corner)))
      );
      assert.ok(Math.max(...left.map(({ x }) => x)) < Math.min(...right.map(({ x }) => x)));
      assert.ok([...left, ...right].every((corner) => inView(viewport, corner)));
      for (let x = 0; x < viewport.width; x += 90) {
        for (let y = 0; y < viewport.height; y += 2) {
          const ray = rayThrough(camera, { x, y });
          assert.ok(layout.placed.filter(({ box }) => ray.intersectsBox(box)).length <= 1);
        }
      }
    }
  }
});

Deno.test("cross-attention's threads join the two decks, and pass through no plate", () => {
  const { layers, recording } = translating();
  for (const viewport of VIEWPORTS) {
    const layout = layOut(layers, viewport, 1);
    const [source, deck] = ["source", "attention"]
      .map((kind) => layout.placed.find(({ layer }) => layer.kind === kind)!.box);
    const { strokes, labels } = drawAttention(recording!, layout, OPTIONS);
    assert.equal(strokes.length, 16);
    for (const { points } of strokes) {
      assert.ok(points[0].x < source.max.x && points.at(-1)!.x > deck.min.x);
      assert.ok(!points.some((at) => layout.placed.some(({ box }) => box.containsPoint(at))));
    }
    assert.ok(labels.some(({ text }) => text === "“t2” on “t0”"));
  }
});

Deno.test("without a mask, no thread is parked, and threads reach later tokens", () => {
  const recording = { ...subjectOf("plain").recording!, mask: null, position: 2 };
  const keys = threadsOf(recording, "hidden").map(({ key }) => key);
  assert.deepEqual(keys, [0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0, 7, 0, 8]);
});

Deno.test("two towers keep every point finite, and their captions apart", () => {
  for (const subject of [translating(), { ...translating(), recording: null }]) {
    for (const explode of [0, 0.21, 1]) {
      const layout = layOut(subject.layers, VIEWPORTS[0], explode);
      const { strokes, rods } = drawBody(subject, layout, OPTIONS);
      const points = [...strokes, ...rods].flatMap(({ points }) => points);
      assert.ok(points.every((at) => Number.isFinite(at.length())));
      const camera = cameraFor(layout, HOME_VIEW, VIEWPORTS[0]);
      const edges = calloutsOf(subject, layout, camera, OPTIONS)
        .flatMap(({ top, height }) => [top, top + height]);
      assert.ok(edges.every((edge, at) => edge <= (edges[at + 1] ?? VIEWPORTS[0].height) + 1e-6));
    }
    const { rows } = flatSheet(subject, OPTIONS, { width: 390, height: 500 });
    assert.ok(rows.slice(1).every(({ said }, at) => said.y > rows[at].y + rows[at].height));
  }
});

Deno.test("a traced cross-attention weight wants a column in each tower", () => {
  const cell = { name: "decoder.blocks.2.cross_attn.pattern", index: [3, 1, 90] };
  const { trace } = planOf(MODELS.towers, CROSS, { ...cell, terms: [], value: null! });
  assert.deepEqual(tokensOf(trace), { own: [1], other: [90] });
  // A later key is not a masked one here.
  assert.ok(Number.isNaN(trace!.cell.value));
});

Deno.test("printed numbers fill their grid", () => {
  assert.deepEqual(gridToPrint(16, 5.9), { columns: 4, rows: 4 });
  assert.deepEqual(gridToPrint(5, 0.4), { columns: 1, rows: 5 });
});
