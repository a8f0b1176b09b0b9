/** Every design, on the stages that windows of 1366×657 and 1280×720 leave. */

import assert from "node:assert/strict";
import { Vector3 } from "three";
import { MODELS, OPTIONS, subjectOf } from "../../../../tests/specimens.ts";
import { isSelected } from "../drawing/subject.ts";
import { layersOf, type Place } from "../../../model/plan/towers.ts";
import { HOME_VIEW } from "../../../selection/selection.ts";
import { drawAside } from "../drawing/aside.ts";
import { drawAttention } from "../drawing/attention.ts";
import { calloutsOf } from "../drawing/callouts.ts";
import { letteringOf } from "../drawing/lettering.ts";
import { drawPipe } from "../drawing/pipe.ts";
import { combine } from "../drawing/shapes.ts";
import { drawTokens } from "../drawing/tokens.ts";
import { windowOn } from "../drawing/weighing.ts";
import { type Camera, cameraFor, inView, project, slopeOf, wordRoom } from "./camera.ts";
import { evenCount } from "./columns.ts";
import { layOut, type Placed } from "./layout.ts";

/** Under one row of tokens; and under two, with two lines of prompt and the overview's strip. */
const STAGES = [[658, 517], [658, 403], [588, 580], [588, 466]]
  .map(([width, height]) => ({ width, height }));
/** In pixels: what the legends cover of the drawing's corner, and of the callouts' column. */
const LEGEND = { width: 150, height: 65, under: 60 };

/** Each tower of each design, with each of its attentions opened, and its experts. */
const SCENES = Object.entries(MODELS).flatMap(([design, model]) => {
  const opening = model.parts.filter(({ role, block }) =>
    block === Math.min(1, model.stacks[0].blocks - 1) && (role === "pattern" || role === "router")
  );
  assert.ok(opening.length, design);
  return opening.flatMap(({ stack, block, sublayer, short }) =>
    STAGES.map((stage) => {
      const place = { stack, block, sublayer } as Place;
      const layers = layersOf(model, place);
      const layout = layOut(layers, stage, 1);
      const subject = { source: {}, model, ...place, layers, recording: null, trace: null };
      const name = `${design} ${stack ?? ""} ${short} at ${stage.width}×${stage.height}`;
      return { name, subject, layout, camera: cameraFor(layout, HOME_VIEW, stage), part: short };
    })
  );
});

/** Where a layer's front and back edges cross the screen's column `x`. */
function edgesOf({ box: { min, max } }: Placed, camera: Camera, x: number) {
  const [bottom, top] = [new Vector3(0, min.y, max.z), new Vector3(0, max.y, min.z)]
    .map((corner) => project(camera, corner))
    .map((at) => at.y + (x - at.x) * slopeOf(camera));
  return { top, bottom };
}

Deno.test("on a laptop, the layers stand clear of each other and of the legends", () => {
  for (const { name, layout, camera } of SCENES) {
    assert.ok(camera.scale > 0.75, `${name}: shrunk to ${camera.scale}`);
    for (const tower of Map.groupBy(layout.placed, ({ layer }) => !!layer.aside).values()) {
      tower.sort((a, b) => a.box.min.y - b.box.min.y).slice(1).forEach((upper, at) => {
        const air = edgesOf(tower[at], camera, 0).top - edgesOf(upper, camera, 0).bottom;
        assert.ok(air >= 5, `${name}: ${air} px under ${upper.layer.title}`);
      });
      const corners = tower.flatMap(({ box }) => [box.min, box.max])
        .map((corner) => project(camera, corner));
      assert.ok(corners.every((corner) => inView(camera, corner)), name);
      const [left, right] = corners.map(({ x }) => x);
      const x = Math.max(left, camera.width - LEGEND.width);
      const foot = edgesOf(tower[0], camera, x).bottom;
      assert.ok(right < x || foot < camera.height - LEGEND.height, `${name}: under the legend`);
    }
  }
});

Deno.test("on a laptop, callouts stand apart over the legend, and name the block's main parts", () => {
  for (const { name, subject, layout, camera, part } of SCENES) {
    for (const selected of [part, subject.layers.findLast(({ kind }) => kind === "norm")!.key]) {
      const callouts = calloutsOf(subject, layout, camera, { ...OPTIONS, part: selected });
      callouts.forEach(({ top, height, title }, at) => {
        const next = callouts[at + 1] ? callouts[at + 1].top - 3 : camera.height - LEGEND.under;
        assert.ok(top + height <= next, `${name}: ${title}`);
      });
      const named = callouts.map(({ layer }) => layer);
      const main = subject.layers.filter((layer) =>
        layer.group && layer.kind !== "source" || isSelected(layer, selected) && !layer.aside
      );
      assert.deepEqual(
        main.filter((layer) => !named.includes(layer)).map(({ key }) => key),
        [],
        name,
      );
    }
  }
});

Deno.test("on a laptop, the pipe is named, and so is a closed tower, whole", () => {
  for (const { name, subject, layout, camera } of SCENES) {
    const drawing = combine([drawPipe(subject, layout, OPTIONS), drawAside(layout)]);
    const lettered = letteringOf(drawing, camera);
    if (!subject.stack) assert.ok(lettered.some(({ text }) => text === "Residual stream"), name);
    const tower = lettered.filter(({ label }) => label.style.startsWith("tower"));
    assert.equal(tower.length, subject.stack ? 2 : 0, name);
    assert.ok(tower.every(({ y }) => y < camera.height - 10), name);
  }
});

Deno.test("on a laptop, a thread's label is the selected head's, and names both words whole", () => {
  const plain = subjectOf("plain", 6).recording!;
  const tokens = plain.tokens.map((token) => ({ ...token, text: "ambassador" }));
  const looks = { ...plain, tokens };
  for (const { name, layout, camera } of SCENES.filter(({ name }) => name.startsWith("plain"))) {
    const texts = letteringOf(drawAttention(looks, layout, OPTIONS), camera)
      .map(({ text }) => text);
    assert.ok(texts.includes(`head ${looks.head}`), name);
    assert.ok(texts.some((text) => /^“ambassador” on (“ambassador”|itself)$/.test(text)), name);
  }
});

const SENTENCES = [
  "translate English to German : My brother bought a beautiful motorcycle .",
  "The extraordinary committee considered international developments , and remembered everything . "
    .repeat(21).trim(),
];

/** The words on a row of tiles, as they are lettered. */
function tiles({ subject, layout, camera }: typeof SCENES[0], words: string[], aside: boolean) {
  const plain = subjectOf("plain", words.length).recording!;
  const tokens = plain.tokens.map((token, at) => ({ ...token, text: words[at] }));
  // The page chooses columns before it knows what its notices leave of the height.
  const room = wordRoom(subject.layers, { ...camera, height: 500 })[aside ? "other" : "own"];
  const line = { ...plain, ...windowOn(plain, { ...plain, tokens, capacity: 16, room }) };
  const row = layout.placed.find(({ layer }) => !!layer.aside === aside)!;
  const drawing = drawTokens(row, { ...line, other: line }, layout);
  const lettered = letteringOf(drawing, camera).map(({ text }) => text);
  return { positions: line.columns.map(({ position }) => position), lettered };
}

Deno.test("on a laptop, fewer words are shown sooner than any is cut", () => {
  for (const scene of SCENES.filter(({ name }) => /^(plain|towers|masked) /.test(name))) {
    for (const words of SENTENCES.map((sentence) => sentence.split(" "))) {
      for (const aside of new Set(scene.subject.layers.map(({ aside }) => !!aside))) {
        const { positions, lettered } = tiles(scene, words, aside);
        assert.ok(positions.includes(words.length - 1));
        assert.ok(positions.length >= (scene.subject.stack ? 2 : 7), scene.name);
        assert.deepEqual(
          lettered.filter((text) => text !== "//"),
          positions.map((at) => words[at]),
          scene.name,
        );
      }
    }
  }
});

Deno.test("on a laptop, GPT-2's first prompt has a tile for every word", () => {
  const words = "When Mary and John went to the store , John gave a drink to".split(" ");
  for (const scene of SCENES.filter(({ name }) => name.startsWith("plain"))) {
    assert.deepEqual(tiles(scene, words, false).lettered, words);
  }
});

Deno.test("there are only as many bars as have room for the longest of their words", () => {
  // Each word takes 0.9 em more than its letters do.
  assert.equal(evenCount([2, 2, 2, 2], 12), 4);
  assert.equal(evenCount([2, 2, 5, 2], 12), 2);
  assert.equal(evenCount([20, 2], 3), 1);
});
