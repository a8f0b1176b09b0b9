import assert from "node:assert/strict";
import { type Design, MODELS } from "../../../tests/specimens.ts";
import { findPart, type Stack } from "../parts.ts";
import { about, partOrKin } from "./about.ts";
import { isKnown, topicOf } from "./table.ts";
import { howItComes, nounOf, titleOf } from "./words.ts";

function words(design: Design, short: string, stack: Stack = null) {
  const model = MODELS[design];
  const part = findPart(model, stack, 0, short)!;
  return {
    ...about(model, part),
    topic: topicOf(model, part).name,
    cell: titleOf(model, part.name),
    noun: nounOf(model, part),
    comes: howItComes(model, { part, isWeight: false, axes: [], shape: [] }, true),
  };
}

Deno.test("the table has whole words for every part of the engine's own designs", () => {
  for (const design of Object.keys(MODELS).filter((own) => own !== "routed") as Design[]) {
    for (const part of MODELS[design].parts.filter(({ block }) => !block)) {
      const said = words(design, part.short, part.stack);
      assert.ok(isKnown(part) && said.how.length, part.name);
      assert.doesNotMatch(JSON.stringify(said), /undefined|NaN|false|null|""/, part.name);
    }
  }
});

Deno.test("a part is worded by its role, whatever its name", () => {
  const projection = words("sandwich", "ln2_post.in");
  assert.deepEqual([projection.topic, projection.formula], ["MLP", ["units W_256×64"]]);
  assert.equal(words("sandwich", "mlp_out").cell, "MLP's write");
  assert.equal(words("head_norms", "attn.k_norm.out").title, "Key norm");
  assert.equal(words("towers", "cross_attn.k", "decoder").title, "Source keys");
});

Deno.test("a role that the table lacks is worded by its op, or else plainly", () => {
  assert.deepEqual(words("routed", "mlp.ballot"), {
    title: "Ballot",
    sentence: "It is computed from Norm (ln2.out) and its weights.",
    formula: ["input W_16×3"],
    how: [],
    topic: "MLP",
    cell: "Ballot",
    noun: "ballot",
    comes:
      "Each of the 16 inputs is multiplied by its own learned weight, and the products are added up.",
  });
  const { formula, comes } = words("routed", "mlp.weighed");
  assert.deepEqual(formula, ["weigh ( unit , ballot )"]);
  assert.equal(comes, "It is worked out from the terms below.");
});

Deno.test("a part of another design opens what stands for it in this one", () => {
  const opened = (design: Design, short: string, stack: Stack = null) =>
    partOrKin({ model: MODELS[design], stack, block: 0 }, short)?.short;
  assert.equal(opened("modern", "pos_embed"), "attn.rot_q");
  assert.equal(opened("plain", "mlp.gate"), "mlp.post");
  assert.equal(opened("plain", "ln1.in"), "resid_post");
  assert.equal(opened("towers", "logits", "encoder"), undefined);
});

Deno.test("what stands between a sub-layer and the stream is in its words and formulas", () => {
  assert.deepEqual(words("output_norm", "resid_mid").formula, ["x + norm ( attention ( x ) )"]);
  assert.match(words("output_norm", "ln2_post.in").sentence, /normalised, then added/);
  assert.deepEqual(words("multiplied", "resid_post").formula, ["x + 0.22 × MLP ( norm ( x ) )"]);
  assert.match(words("multiplied", "attn.result").sentence, /before its multiplier/);
  assert.deepEqual(words("multiplied", "attn.scores").formula, ["Q K^T / 128 + mask"]);
});

Deno.test("a norm over all heads says so, with their whole width", () => {
  const [divisor, norm] = ["scale", "out"].map((own) => words("output_norm", `attn.k_norm.${own}`));
  assert.deepEqual([divisor.title, norm.title], ["Key norm", "Key norm"]);
  assert.match(norm.sentence, /of all heads/);
  assert.equal(norm.formula[1], "x / s × g_32");
});

Deno.test("rotary positions tell of their amplitude, and of the blocks that lack them", () => {
  const { formula, how } = words("unturned", "attn.rot_q");
  assert.equal(formula[2], "1.25 × ( a cos − b sin , a sin + b cos )");
  assert.match(how.join(" "), /YaRN.*Nothing turns in block 3/);
});
