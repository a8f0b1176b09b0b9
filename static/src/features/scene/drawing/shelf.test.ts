import assert from "node:assert/strict";
import { inBlock, MODELS, OPTIONS, subjectOf, VIEWPORTS } from "../../../../tests/specimens.ts";
import { upTo } from "../../../basics/arrays.ts";
import { withRole } from "../../../model/parts.ts";
import { layersOf, openedFor } from "../../../model/plan/towers.ts";
import { HOME_VIEW } from "../../../selection/selection.ts";
import { cameraFor } from "../plan/camera.ts";
import { layOut } from "../plan/layout.ts";
import { planOf } from "../plan/sites.ts";
import { nameFor } from "../trace/tags.ts";
import { drawBody } from "./block.ts";
import { changedRows } from "./change.ts";
import { boundsOf, letteringOf, meet } from "./lettering.ts";
import { valueHit } from "./pick.ts";
import { changedByExpert, routingNote, visitsOf } from "./routing.ts";
import { combine } from "./shapes.ts";
import { drawShelf } from "./shelf.ts";
import type { Route, Subject } from "./subject.ts";

const model = MODELS.mixture;
const place = openedFor(model, inBlock(2), "mlp.router");

/** The last token goes to these experts, and the one before it to the first two. */
function routed(count: number, chosen: number[], more: Partial<Route> = {}): Subject {
  const subject = subjectOf("mixture");
  const routeOf = (chosen: number[]): Route => (
    { chosen, weights: chosen.map((_, at) => 0.5 ** (at + 1)), scores: upTo(count), forced: [] }
  );
  const [router, weights] = ["router", "expert_weights"]
    .map((role) => withRole({ model, ...place }, role)!);
  const routes = new Map([[12, routeOf([0, 1])], [13, { ...routeOf(chosen), ...more }]]);
  const recording = { ...subject.recording!, routing: { router, weights, routes } };
  return { ...subject, ...place, layers: layersOf(model, place), recording };
}

const drawn = (subject: Subject, hovered?: number) =>
  drawShelf(subject, layOut(subject.layers, VIEWPORTS[1], 1), OPTIONS, hovered);

const lit = ({ solids }: ReturnType<typeof drawn>) =>
  solids.filter(({ finish }) => finish === "brass").map(({ choice }) => choice!.expert);

Deno.test("a block opens its experts, unless a part of attention is selected", () => {
  const opened = (part: string) => openedFor(model, inBlock(2), part).sublayer;
  assert.deepEqual(["attn.q", "mlp.post", "resid_mid", "logits"].map(opened), [
    "attn",
    "mlp",
    "mlp",
    "mlp",
  ]);
  assert.equal(openedFor(MODELS.modern, inBlock(2), "mlp.post").sublayer, "attn");
});

Deno.test("the followed or hovered token's experts are lit, and cells name their real expert", () => {
  const subject = routed(32, [21, 4, 9]);
  const shelf = drawn(subject);
  assert.deepEqual([shelf.solids.length, lit(shelf)], [32, [4, 9, 21]]);
  assert.deepEqual(lit(drawn(subject, 12)), [0, 1]);
  // The specimen's values count up, and each expert has 256 units.
  const { tip } = valueHit(shelf.patches[0], 7, shelf.patches[0].origin, []);
  assert.match(tip!.title, /^Expert 4 /);
  assert.deepEqual([tip!.reading!.index, tip!.reading!.value], [
    "blocks.2.mlp.post[13, 1, 7]",
    263,
  ]);

  const cell = { name: "blocks.2.mlp.post", index: [13, 0, 7], value: 1, terms: [] };
  assert.equal(
    nameFor(planOf(model, place, cell).trace!.cell, subject.recording!),
    "expert 21, unit 7",
  );
});

Deno.test("every weight can be read, however many experts there are and however they crowd", () => {
  for (const [count, chosen] of [[8, 2], [32, 8], [128, 8]]) {
    for (const viewport of VIEWPORTS) {
      const subject = routed(count, upTo(chosen).map((at) => count - 1 - at));
      const layout = layOut(subject.layers, viewport, 1);
      const drawing = combine([drawBody, drawShelf].map((draw) => draw(subject, layout, OPTIONS)));
      const weights = letteringOf(drawing, cameraFor(layout, HOME_VIEW, viewport))
        .filter(({ label }) => label.style.startsWith("weight")).map(boundsOf);
      assert.equal(weights.length, chosen);
      assert.ok(
        weights.every((one) => weights.every((other) => one === other || !meet(one, other))),
      );
    }
  }
});

Deno.test("a difference is between the same experts, whichever places they hold", () => {
  const before = { chosen: [5, 2], weights: [0.75, 0.25], scores: upTo(8) };
  const scores = upTo(8).with(5, -Infinity);
  const route = { chosen: [2, 7], weights: [0.625, 0.375], scores, forced: [], before };
  assert.deepEqual(visitsOf(route).map(({ expert, slot, size }) => [expert, slot, size]), [
    [2, 0, 0.375],
    [5, null, -0.75],
    [7, 1, 0.375],
  ]);
  const rows = (...values: number[]) => (
    { values: Float32Array.from(values), step: 1, centre: 0, range: 1 }
  );
  const change = changedByExpert(changedRows(rows(9, 9, 1, 2), rows(1, 3, 4, 4)), route);
  assert.deepEqual([...change.values], [0, 1, 0, 0]);

  const subject = routed(8, route.chosen, route);
  const { patches, marks } = drawn(subject);
  assert.deepEqual(patches.map(({ choice }) => choice!.expert), [2]);
  assert.deepEqual(marks.flatMap(({ sign, choice }) => sign === "cut" ? choice!.expert : []), [5]);
  assert.equal(routingNote(subject.recording!), "expert 5 off");
});
