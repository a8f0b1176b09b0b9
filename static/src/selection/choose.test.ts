import { deepEqual, equal } from "node:assert/strict";
import type { Token } from "../api/types.ts";
import { busiestHead, defaultBlock, otherWords } from "./choose.ts";

Deno.test("the first block shown exists at any depth", () => {
  deepEqual([1, 2, 12, 126].map(defaultBlock), [0, 1, 9, 94]);
});

Deno.test("a head parked on the first token or on itself is not the busiest", () => {
  const values = Float32Array.of(1, 0, 0, 0, 0.1, 0.9, 0.6, 0.3, 0.1);
  equal(busiestHead({ shape: [3, 3], values }, 2), 2);
  equal(busiestHead({ shape: [3, 3], values }, 0), 0);
});

Deno.test("without a mask, any other typed word counts", () => {
  const tokens = ["a", ":", " b", " c", "</s>"].map((text) => ({ text, character: null }) as Token);
  deepEqual([0, 1, 2, 3, 4].filter(otherWords(tokens, { typed: [0, 4] }, 2)), [0, 3]);
});
