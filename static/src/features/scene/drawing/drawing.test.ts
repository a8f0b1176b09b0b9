import assert from "node:assert/strict";
import { unravel } from "../../../basics/arrays.ts";
import { HOME_VIEW } from "../../../selection/selection.ts";
import { fitText } from "../../../widgets/diagram/fit.ts";
import { type Camera, cameraFor, project } from "../plan/camera.ts";
import { layOut } from "../plan/layout.ts";
import { morphed } from "../plan/morph.ts";
import { OPTIONS, subjectOf, VIEWPORTS } from "../../../../tests/specimens.ts";
import { barOf, barValues } from "./bars.ts";
import { drawAttention } from "./attention.ts";
import { drawBody } from "./block.ts";
import { calloutsOf } from "./callouts.ts";
import {
  allCells,
  gridFor,
  isBlank,
  isWhole,
  pinsOf,
  shownGrid,
  valueAt,
  visibleCells,
} from "./cells.ts";
import { changedRows } from "./change.ts";
import { formatFixed } from "./figures.ts";
import { letteringOf } from "./lettering.ts";
import { pick } from "./pick.ts";
import { pinScale } from "./plates.ts";
import { combine, type Drawing, onSheet } from "./shapes.ts";
import { rangeOf, type Subject } from "./subject.ts";
import { threadsToLabel } from "./threads.ts";
import { threadsOf } from "./weighing.ts";

function staged(subject: Subject, explode = 1, view = HOME_VIEW, viewport = VIEWPORTS[1]) {
  const layout = layOut(subject.layers, viewport, explode);
  const camera = cameraFor(layout, view, viewport);
  const deck = subject.recording ? drawAttention(subject.recording, layout, OPTIONS) : {};
  return { layout, camera, drawing: combine([drawBody(subject, layout, OPTIONS), deck]) };
}

Deno.test("threads under the cut-off are left out, and parked ones can be hidden", () => {
  const recording = subjectOf("plain").recording!;
  const keys = (mode: "thin" | "hidden") => threadsOf(recording, mode).map(({ key }) => key);
  assert.deepEqual(keys("thin"), [0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0, 7, 0, 8]);
  assert.deepEqual(keys("hidden"), [1, 2, 3, 4, 5, 6, 7, 8]);
});

Deno.test("a lone token keeps its threads when the parked ones are hidden", () => {
  assert.equal(threadsOf(subjectOf("plain", 1).recording!, "hidden").length, 8);
});

Deno.test("the labelled thread is the selected head's strongest that is not parked", () => {
  const recording = subjectOf("plain").recording!;
  const labelled = threadsToLabel(threadsOf(recording, "thin"), recording);
  assert.deepEqual(labelled.map(({ head, key }) => [head, key]), [[3, 4]]);
});

Deno.test("logit bars rise from the least logit shown", () => {
  const top = subjectOf("plain").recording!.top.slice(0, 3);
  assert.deepEqual(barValues(top, "logits"), [2, 1, 0]);
  assert.deepEqual(barValues(top, "probabilities"), [0.5, 0.25, 0.125]);
});

Deno.test("a grid holds every value, and keeps heads whole where it can", () => {
  assert.deepEqual(gridFor([3072], [570, 165], 1.15), { columns: 96, rows: 32 });
  assert.equal(64 % gridFor([12, 64], [11, 54], 0.8).columns, 0);
  const { columns, rows } = gridFor([50257], [570, 20], 0.8);
  assert.ok(columns * rows >= 50257 && columns * (rows - 1) < 50257);
  assert.deepEqual(unravel(200, [12, 64]), [3, 8]);
});

Deno.test("zooming in ends at every value, once each", () => {
  const { drawing, camera } = staged(subjectOf("modern"));
  for (const patch of drawing.patches) {
    const shown = shownGrid(patch, 64);
    assert.ok(isWhole(patch, shown));
    const indices = visibleCells(patch, shown, camera).map(({ index }) => index);
    assert.deepEqual(indices, [...patch.values.keys()]);
  }
});

Deno.test("a strided plate shows no value twice, and each under its true index", () => {
  const whole = staged(subjectOf("plain")).drawing.patches.find(({ part }) => part === "mlp.pre")!;
  const patch = { ...whole, step: 8, values: whole.values.filter((_, at) => at % 8 === 0) };
  const indices = allCells(patch, { columns: 6, rows: 4 }).map(({ index }) => index);
  assert.equal(new Set(indices).size, 24);
  assert.deepEqual(indices.map((index) => valueAt(patch, index)), indices);
});

Deno.test("the pointer reads the value of the cell that is drawn under it", () => {
  const { drawing, camera } = staged(subjectOf("modern", 200));
  const patch = drawing.patches.findLast(({ tensor }) => tensor === "blocks.2.attn.k")!;
  const cells = visibleCells(patch, shownGrid(patch, 1), camera);
  assert.ok(cells.length > 1);
  for (const { index, along, deep } of cells) {
    const hit = pick(drawing, camera, project(camera, onSheet(patch, along, deep)));
    // The specimen's values count up through its 16 rows of 2 × 8.
    assert.deepEqual(hit!.tip!.reading, {
      index: `blocks.2.attn.k[199, ${index >> 3}, ${index & 7}]`,
      value: 15 * 16 + index,
      before: undefined,
    });
  }
});

Deno.test("a blueprint has no values, and a leaf for every head", () => {
  const { drawing } = staged({ ...subjectOf("modern"), recording: null });
  assert.deepEqual([drawing.patches, drawing.balls], [[], []]);
  assert.ok(drawing.solids.every(({ finish }) => finish === "line" || finish === "ghost"));
  assert.deepEqual(
    drawing.strokes.flatMap(({ tip }) => tip?.note?.at(-1) ?? []).join(""),
    "00001111",
  );
});

Deno.test("every point is finite, from closed to open and from one token to many", () => {
  for (const count of [1, 2, 200]) {
    for (const explode of [0, 0.01, 0.2, 0.21, 0.5, 1]) {
      const { drawing, camera } = staged(subjectOf("plain", count), explode);
      assertFinite(drawing, camera);
    }
  }
});

function assertFinite({ strokes, rods, solids, patches, labels }: Drawing, camera: Camera) {
  const boxes = [...solids, ...patches.flatMap((patch) => pinsOf(patch, camera))];
  const points = [...strokes, ...rods].flatMap(({ points }) => points)
    .concat(boxes.flatMap(({ box }) => [box.min, box.max]), labels.map(({ at }) => at));
  const sizes = [...strokes.map(({ width }) => width), ...rods.map(({ radius }) => radius)];
  assert.ok([...points.map((point) => point.length()), ...sizes].every(Number.isFinite));
}

Deno.test("every point is finite while one design turns into another, live or as a blueprint", () => {
  for (const [start, end] of [["plain", "modern"], ["modern", "plain"]] as const) {
    const [from, to] = [staged(subjectOf(start)), staged(subjectOf(end))];
    for (const subject of [subjectOf(end), { ...subjectOf(end), recording: null }]) {
      for (const share of [0, 0.01, 0.5]) {
        assertFinite(drawBody(subject, morphed(from.layout, to.layout, share), OPTIONS), to.camera);
      }
    }
  }
});

Deno.test("values that are not finite, or far too large, leave every point finite", () => {
  for (const bad of [NaN, Infinity, -Infinity, 3e38, -5]) {
    for (const stride of [1, 3]) {
      const subject = subjectOf("modern");
      const { rows, stream, attention, pattern, top } = subject.recording!;
      for (const { values } of [...rows.values(), ...stream.values(), attention, pattern]) {
        values.forEach((_, at) => at % stride || (values[at] = bad));
      }
      top.forEach((one, at) => at % stride || Object.assign(one, { probability: bad, logit: bad }));
      const { drawing, camera } = staged(subject);
      assertFinite(drawing, camera);
    }
  }
});

Deno.test("a change to one cell shows from afar, and rounding does not", () => {
  const plain = staged(subjectOf("plain")).drawing.patches.find(({ part }) => part === "mlp.pre")!;
  const values = plain.values.map((value, at) => at === 77 ? value - 2 : value * (1 + 1e-6));
  const patch = { ...plain, ...changedRows(plain, { ...plain, values }) };
  const shown = allCells(patch, { columns: 3, rows: 2 }).filter(({ index }) =>
    !isBlank(patch, index)
  );
  assert.deepEqual(shown.map(({ index }) => [index, valueAt(patch, index)]), [[77, -2]]);
});

Deno.test("a logit that falls while its token grows likelier is shown as rising", () => {
  const rows = (chances: number[], offset: number) => {
    const values = Float32Array.from(chances, (chance) => Math.log(chance) + offset);
    return { values, step: 1, centre: offset, range: 2, finite: true };
  };
  const [before, after] = [rows([0.25, 0.75, 0.5, 0.5], -80), rows([0.5, 0.5, 0.1, 0.1], -90)];
  const changes = [...changedRows(before, after, 2).values].map((value) => value.toFixed(3));
  assert.deepEqual(changes, ["0.693", "-0.405", "0.000", "0.000"]);
  const recording = subjectOf("plain").recording!;
  const was = { logit: before.values[0], probability: 0.25, logProbability: Math.log(0.25) };
  recording.top = [{ id: 0, text: "a", logit: after.values[0], probability: 0.5, before: was }];
  assert.equal(barOf(0, recording, "logits").figure, "+0.7");
  assert.equal(barOf(0, recording, "probabilities").figure, "+25.0");
});

Deno.test("callouts keep their order, stay apart and stay on the stage", () => {
  const views = [{}, { turn: -70, tilt: 75 }, { turn: 60, tilt: 4 }, { zoom: 3, x: -150, y: 90 }];
  for (const subject of [subjectOf("plain", 200), subjectOf("modern", 200)]) {
    for (const viewport of [...VIEWPORTS, { width: 346, height: 420 }]) {
      for (const explode of [0, 0.5, 1]) {
        for (const view of views) {
          const { layout, camera } = staged(subject, explode, { ...HOME_VIEW, ...view }, viewport);
          const callouts = calloutsOf(subject, layout, camera, OPTIONS);
          assert.ok(callouts.length > 2);
          const edges = callouts.flatMap(({ top, height }) => [top, top + height]);
          assert.ok(
            [0, ...edges].every((edge, at) => edge <= (edges[at] ?? viewport.height) + 1e-6),
          );
        }
      }
    }
  }
});

Deno.test("callouts give subtotals, and mark a tied unembedding", () => {
  const subject = subjectOf("modern");
  const { layout, camera } = staged(subject);
  const callouts = calloutsOf(subject, layout, camera, OPTIONS);
  assert.deepEqual(callouts.flatMap(({ heading }) => heading ?? []), [
    { title: "MLP", parameters: "49,152" }, // 3 × 64 × 256
    { title: "Attention", parameters: "10,240" }, // 2 × 64 × 64 + 2 × 64 × 16
  ]);
  assert.equal(callouts.find(({ title }) => title === "Unembedding")!.parameters, "tied");
});

Deno.test("one outsized row does not set the range of a plate's colours", () => {
  assert.equal(rangeOf(Float32Array.of(3000, -3000, 2, -2, 1, 1, -2, 2), 4), 2);
});

Deno.test("a value too long for its cell, or not finite, is still named", () => {
  const printed = [-1.256, 3.1e30, -Infinity, NaN, null].map((value) => formatFixed(value, 2));
  assert.deepEqual(printed, ["−1.26", "3e+30", "−∞", "NaN", "NaN"]);
});

Deno.test("a label shrinks before it is shortened", () => {
  assert.deepEqual(fitText("store", 12, 60), { text: "store", size: 12, squeeze: 1 });
  assert.equal(fitText("store", 12, 21).text, "store");
  assert.match(fitText("internationalisation", 12, 40).text, /^inter\w*…$/);
});

Deno.test("labels inside the closed block do not show through it", () => {
  const shown = (explode: number) => {
    const { drawing, camera } = staged(subjectOf("modern"), explode);
    return letteringOf(drawing, camera).map(({ text }) => text);
  };
  assert.ok(shown(1).includes("gate") && !shown(0).includes("gate"));
  assert.ok(shown(0).includes("Down projection") && shown(0).includes("t13"));
});

Deno.test("a few active units set the pins' scale, and a lone outlier does not", () => {
  const values = new Float32Array(3000).fill(-0.17).fill(5, 0, 20).fill(900, 0, 1);
  assert.deepEqual(pinScale(values), { least: 0.4, full: 5, range: 2 });
});
