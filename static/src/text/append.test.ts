import { equal } from "node:assert/strict";
import { appendText } from "./append.ts";

Deno.test("appended bytes stay bytes until they make a character", () => {
  equal(appendText("a", "\\xE4\\xBB"), "a\\xE4\\xBB");
  equal(appendText("a\\xE4\\xBB", "\\x8A"), "a今");
  equal(appendText("a\\xE4", "\\xBB\\x8A b"), "a今 b");
});

Deno.test("escapes that the user typed are left alone", () => {
  equal(appendText("\\xC3\\xA9", "!"), "\\xC3\\xA9!");
  equal(appendText("\\xC3\\xA9 ", "\\xE4"), "\\xC3\\xA9 \\xE4");
});
