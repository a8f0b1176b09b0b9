import { equal } from "node:assert/strict";
import { sizeIn } from "./sizes.ts";

Deno.test("a size is read with its separators and its suffix", () => {
  const read = {
    "0": 0,
    " 64 ": 64,
    "50,257": 50257,
    "50 257": 50257,
    "50K": 50000,
    "1.001k": 1001,
    "1.5 M": 1500000,
  };
  for (const [text, size] of Object.entries(read)) equal(sizeIn(text), size, text);
});

Deno.test("no other text is taken for some of its digits", () => {
  for (
    const text of ["", "k", "-4", "1.5", "50.000", "1,5", "1e3", "4x768", "1.0005k", "9".repeat(20)]
  ) {
    equal(sizeIn(text), null, text);
  }
});
