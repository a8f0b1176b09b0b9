import assert from "node:assert/strict";
import { type Design, inBlock, MODELS } from "../../../tests/specimens.ts";
import { parametersOf } from "../parts.ts";
import { layersOf, towerLayers } from "./towers.ts";

const keys = (design: Design, block: number) =>
  layersOf(MODELS[design], inBlock(block)).map(({ key }) => key).join(" ");

Deno.test("the layers follow from the steps", () => {
  assert.equal(
    keys("plain", 0),
    "tokens embed pos_embed ln1.out attn.q attn.pattern attn_out ln2.out mlp.pre mlp.post " +
      "mlp_out later ln_final.out logits probs",
  );
  assert.equal(
    keys("modern", 3),
    "tokens embed earlier ln1.out attn.q attn.rot_q attn.pattern attn_out ln2.out mlp.gate " +
      "mlp.post mlp_out ln_final.out logits probs",
  );
  assert.match(keys("bare", 0), /^tokens input ln1.out .* mlp_out output$/);
});

Deno.test("whatever is opened, each parameter is counted once, and each key is one layer's", () => {
  for (const model of Object.values(MODELS)) {
    for (const { stack, block, sublayer } of model.parts.filter(({ role }) => role === "pattern")) {
      const layers = layersOf(model, { stack, block: block!, sublayer: sublayer! });
      assert.equal(parametersOf(layers.flatMap(({ parts }) => parts)), model.parameters);
      assert.equal(new Set(layers.map(({ key }) => key)).size, layers.length);
    }
  }
});

const junctions = (design: Design) =>
  towerLayers(MODELS[design], MODELS[design].stacks[0].name, 1)
    .flatMap(({ junction, inBlock }) => inBlock && junction?.kind || []).join();

Deno.test("a post-norm lies on the pipe, after each addition", () => {
  assert.equal(junctions("post_norm"), "read,add,norm,read,add,norm");
});

Deno.test("a parallel block reads one stream twice, and adds once", () => {
  assert.equal(junctions("parallel"), "read,bypass,read,add");
});

Deno.test("a window, a scale and a cap are named with their sizes", () => {
  const remarks = (design: Design) =>
    towerLayers(MODELS[design], null, 0).find(({ kind }) => kind === "attention")!.remarks;
  assert.deepEqual(remarks("sandwich"), [
    "window: the last 4,096 tokens",
    "scores ÷ √256",
    "scores capped at ±50",
  ]);
  assert.deepEqual(remarks("modern"), []);
});

Deno.test("a tower alone has both attentions unfolded, where the stage folds one", () => {
  const place = { stack: "decoder", block: 1, sublayer: "attn" } as const;
  const decks = [towerLayers(MODELS.towers, "decoder", 1), layersOf(MODELS.towers, place)]
    .map((layers) => layers.filter(({ kind }) => kind === "attention").map(({ group }) => group));
  assert.deepEqual(decks, [["Self-attention", "Cross-attention"], ["Self-attention"]]);
});

Deno.test("a step of an unknown role gets a plain plate in its sub-layer", () => {
  const layers = layersOf(MODELS.routed, inBlock(0)).filter(({ group }) => group === "MLP");
  assert.deepEqual(layers.map(({ title, kind, panels }) => [title, kind, panels[0].part.short]), [
    ["Ballot", "plate", "mlp.ballot"],
    ["Up projection", "plate", "mlp.pre"],
    ["MLP units", "pins", "mlp.post"],
    ["Weighed units", "plate", "mlp.weighed"],
    ["Down projection", "plate", "mlp_out"],
  ]);
});
