import { equal } from "node:assert/strict";
import { lineText, visibleText, wordText } from "./visible.ts";

Deno.test("white space and control characters can be seen", () => {
  equal(visibleText("  a\r\n\t"), "␣␣a\\r↵⇥");
  equal(visibleText("\x1b[0m\0"), "\\x1B[0m\\x00");
  equal(visibleText("\u00a0\u200d\u2028"), "U+00A0U+200DU+2028");
  equal(visibleText(""), "∅");
});

Deno.test("a lone accent gets something to sit on", () => {
  equal(visibleText("\u0301"), "◌\u0301");
  equal(visibleText("e\u0301"), "e\u0301");
});

Deno.test("no token can reorder its neighbours", () => {
  equal(visibleText("של"), "\u2066של\u2069");
  equal(visibleText("\u202eabc"), "U+202Eabc");
});

Deno.test("a word loses its one leading space, and white space alone loses nothing", () => {
  equal(wordText(" to"), "to");
  equal(wordText(" "), "␣");
  equal(wordText("  to"), "␣␣to");
  equal(wordText(" \n"), "␣↵");
});

Deno.test("in a sentence, spaces stay and right-to-left letters are free to join", () => {
  equal(lineText(" ש\n\u202e"), " ש↵U+202E");
});
