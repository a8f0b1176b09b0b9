import assert from "node:assert/strict";
import { Vector3 } from "three";
import { HOME_VIEW } from "../../../selection/selection.ts";
import { type Design, inBlock, MODELS, VIEWPORTS } from "../../../../tests/specimens.ts";
import { cameraFor, inView, project, rayThrough } from "./camera.ts";
import { chooseColumns, spaceColumns } from "./columns.ts";
import { layOut } from "./layout.ts";
import { morphed } from "./morph.ts";
import { spread } from "./spread.ts";
import { layersOf } from "../../../model/plan/towers.ts";

Deno.test("keys and values are narrower than queries only when heads share them", () => {
  const depths = (design: Design) =>
    layOut(layersOf(MODELS[design], inBlock(1)), VIEWPORTS[1], 1).placed
      .find(({ layer }) => layer.key === "attn.q")!.plates.map(({ box }) => box.max.z);
  assert.equal(new Set(depths("plain")).size, 1);
  const [queries, shared, values] = depths("modern");
  assert.ok(shared < queries / 2 && shared === values);
});

Deno.test("fully apart, no layer hides another from the home view", () => {
  for (const viewport of VIEWPORTS) {
    for (const model of Object.values(MODELS).filter(({ stacks }) => stacks.length === 1)) {
      const layout = layOut(layersOf(model, inBlock(0)), viewport, 1);
      const camera = cameraFor(layout, HOME_VIEW, viewport);
      for (let x = 0; x < viewport.width; x += 60) {
        for (let y = 0; y < viewport.height; y++) {
          const ray = rayThrough(camera, { x, y });
          assert.ok(layout.placed.filter(({ box }) => ray.intersectsBox(box)).length <= 1);
        }
      }
    }
  }
});

Deno.test("closed, the layers make one solid block", () => {
  const { placed } = layOut(layersOf(MODELS.modern, inBlock(1)), VIEWPORTS[1], 0);
  placed.slice(1).forEach(({ box, plates }, below) => {
    assert.ok(Math.abs(box.min.y - placed[below].box.max.y) < 1e-9);
    assert.equal(box.max.z, placed[0].box.max.z);
    const area = plates.reduce((sum, { box }) => sum + (box.max.x - box.min.x) * box.max.z, 0);
    assert.ok(!plates.length || Math.abs(area - (box.max.x - box.min.x) * box.max.z) < 1e-6);
  });
});

Deno.test("however it is turned, the whole block stays in view", () => {
  for (const viewport of [...VIEWPORTS, { width: 340, height: 420 }]) {
    const layout = layOut(layersOf(MODELS.modern, inBlock(1)), viewport, 1);
    for (const turn of [-180, -70, 0, 22, 70]) {
      for (const tilt of [0, 20, 75]) {
        const camera = cameraFor(layout, { ...HOME_VIEW, turn, tilt }, viewport);
        for (const { box } of layout.placed) {
          assert.ok(
            [box.min, box.max].every((corner) => inView(viewport, project(camera, corner))),
          );
        }
      }
    }
  }
});

Deno.test("the ray through a point's pixel meets that point", () => {
  const layout = layOut(layersOf(MODELS.plain, inBlock(1)), VIEWPORTS[1], 1);
  const camera = cameraFor(layout, { turn: -40, tilt: 50, zoom: 7, x: 30, y: -90 }, VIEWPORTS[1]);
  const point = new Vector3(12, -80, 33);
  assert.ok(rayThrough(camera, project(camera, point)).distanceToPoint(point) < 1e-6);
});

Deno.test("a long prompt's columns hold the followed token and its strongest sources", () => {
  const values = new Float32Array(2 * 200);
  [values[17], values[90], values[200 + 55], values[33]] = [0.6, 0.3, 0.9, 0.04];
  const columns = chooseColumns({ shape: [2, 200], values }, 150, 0, 8);
  assert.deepEqual(columns, [0, 17, 55, 90, 148, 149, 150, 151]);
});

Deno.test("a short prompt has every column", () => {
  assert.deepEqual(chooseColumns({ shape: [1, 1], values: Float32Array.of(1) }, 0, 0, 16), [0]);
  const three = { shape: [1, 3], values: Float32Array.of(1, 0, 0) };
  assert.deepEqual(chooseColumns(three, 0, 0, 16), [0, 1, 2]);
});

Deno.test("each run of left-out tokens is a gap", () => {
  const { columns, gaps } = spaceColumns([0, 5, 6], 9);
  assert.deepEqual(gaps.map(({ first, last }) => [first, last]), [[1, 4], [7, 8]]);
  assert.deepEqual([columns[0].from, columns[0].to, gaps[1].to], [0, gaps[0].from, 1]);
});

Deno.test("one design turns into another, plate by plate", () => {
  const [from, to] = [MODELS.plain, MODELS.modern].map((model) =>
    layOut(layersOf(model, inBlock(1)), VIEWPORTS[1], 1)
  );
  const plates = ({ placed }: typeof from, key: string) =>
    placed.find(({ layer }) => layer.key === key)!.plates.map(({ box }) => box);
  const [start, end] = [0, 1].map((share) => morphed(from, to, share));
  assert.deepEqual(plates(start, "attn.q"), plates(from, "attn.q"));
  assert.deepEqual(plates(start, "mlp.gate")[0], plates(from, "mlp.pre")[0]);
  assert.deepEqual(start.leaving, plates(from, "pos_embed"));
  assert.ok(plates(start, "attn.rot_q").every(({ max }) => max.z < 1));
  assert.ok(plates(end, "attn.q")[1].max.distanceTo(plates(to, "attn.q")[1].max) < 1e-9);
});

Deno.test("colliding labels part evenly, and the others stay", () => {
  const at = (...tops: number[]) => tops.map((top) => ({ top, height: 20 }));
  assert.deepEqual(spread(at(10, 100, 100, 300), 0, 400), [10, 90, 110, 300]);
  assert.deepEqual(spread(at(-50, -40, 395, 500), 0, 400), [0, 20, 360, 380]);
});
