import assert from "node:assert/strict";
import { meet } from "../drawing/lettering.ts";
import { chooseColumns } from "../plan/columns.ts";
import { inBlock, MODELS, subjectOf } from "../../../../tests/specimens.ts";
import { planOf, tokensOf } from "../plan/sites.ts";
import { nameFor, placeTags } from "./tags.ts";

type Place = [name: string, ...index: number[]];

/** A trace in block 2, with a term for each list of factors. */
function planFor([name, ...index]: Place, ...products: Place[][]) {
  const terms = products.map((product) => ({
    value: 1,
    count: 1,
    sources: [],
    factors: product.map(([name, ...index]) => ({ name, index, value: 1, divides: false })),
  }));
  return planOf(MODELS.plain, inBlock(2), { name, index, terms, value: 1 });
}

Deno.test("a plate of sources spreads their token's row, and the other plates stand back", () => {
  const products = [3, 9, 40].map((channel): Place[] => [["blocks.2.ln2.out", 7, channel]]);
  const { layers, trace } = planFor(["blocks.2.mlp.pre", 7, 100], ...products);
  const lit = layers.filter(({ dim }) => !dim);
  assert.deepEqual(lit.map(({ key, panels }) => [key, panels[0].only]), [["ln2.out", 7]]);
  assert.deepEqual(trace!.terms.map(({ sources }) => sources[0].offset), [3, 9, 40]);
});

Deno.test("the heads' mixes get a plate only while they are traced", () => {
  const { trace } = planFor(["blocks.2.attn_out", 7, 0], [["blocks.2.attn.z", 7, 3, 5]]);
  const [{ layer, offset }] = trace!.terms[0].sources;
  assert.deepEqual([layer.key, offset], ["attn.z", 3 * 8 + 5]);
  assert.ok(!planFor(["embed", 0, 0]).layers.some(({ key }) => key === "attn.z"));
});

Deno.test("a cell of another block lies on its slab", () => {
  assert.equal(planFor(["blocks.0.mlp_out", 7, 0]).trace!.cell.layer.key, "earlier");
});

Deno.test("a traced thread's tokens get columns, however weak it is", () => {
  const wanted = tokensOf(planFor(["blocks.2.attn.pattern", 3, 199, 120]).trace).own;
  assert.ok(
    chooseColumns(subjectOf("plain", 200).recording!.attention, 199, 3, 8, wanted).includes(120),
  );
});

Deno.test("a cell of an unknown part lies on its plate, and is named by its axis", () => {
  const cell = { name: "blocks.0.mlp.ballot", index: [7, 2] };
  const site = planOf(MODELS.routed, inBlock(0), { ...cell, terms: [], value: 1 }).trace!.cell;
  assert.deepEqual([site.layer.title, site.offset], ["Ballot", 2]);
  assert.equal(nameFor(site, subjectOf("plain").recording!), "voter 2");
});

Deno.test("tags that crowd one corner stay apart and in view", () => {
  const wishes = Array.from(
    { length: 12 },
    (_, at) => ({ text: `${at}00`, spot: { x: 10 + at, y: 30 } }),
  );
  const tags = placeTags(wishes, [], { width: 400, height: 300 }).map((tag) => tag!);
  assert.ok(tags.every(({ x, y, width, height }) => x > width / 2 && y > height / 2));
  assert.ok(tags.every((one) => tags.every((other) => one === other || !meet(one, other))));
});
