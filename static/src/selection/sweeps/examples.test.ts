import assert from "node:assert/strict";
import { variantsOf } from "./examples.ts";

const about = (word: string, rival: string) => ({
  source: `When${word} and${rival} met,${rival} waved to`,
  prompt: `When${word} and${rival} met,${word} waved to`,
  word,
  rival,
  spoilt: `changing the second${rival} to${word}`,
});
const EXAMPLE = about(" Mary", " John");

Deno.test("a name that the vocabulary splits is neither a word nor a rival", () => {
  assert.deepEqual(variantsOf(EXAMPLE, ["to", " M", "ary", " John", " Tom", " S", "id", " Paul"]), [
    about(" John", " Tom"),
    about(" Tom", " Paul"),
    about(" Paul", " John"),
  ]);
});

Deno.test("the example comes first where its names are whole, and alone where none is", () => {
  assert.deepEqual(variantsOf(EXAMPLE, [" Mary", " John"]), [EXAMPLE, about(" John", " Mary")]);
  assert.deepEqual(variantsOf(EXAMPLE, [..." Mary John"]), [EXAMPLE]);
});
