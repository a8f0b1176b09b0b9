import { deepEqual, equal } from "node:assert/strict";
import type { Token } from "../api/types.ts";
import { bestAligned, busiestHead, defaultBlock, otherWords } from "./choose.ts";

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
  deepEqual([0, 1, 2, 3, 4].filter(otherWords(tokens, [0, 4], 2)), [0, 3]);
});

Deno.test("the aligned head moves along the source, and is neither parked nor vague", () => {
  // Two targets by three sources, of which the last was not typed.
  const parked = [1, 0, 0, 1, 0, 0];
  const vague = [0.4, 0.4, 0.2, 0.4, 0.4, 0.2];
  const onTheEnd = [1, 0, 0, 0, 0, 1];
  const moving = [0.8, 0.1, 0.1, 0.1, 0.8, 0.1];
  const values = Float32Array.from([parked, vague, onTheEnd, moving].flat());
  deepEqual(bestAligned({ shape: [2, 2, 2, 3], values }, [0, 2]), { block: 1, heads: [0, 1] });
});
