import { deepEqual, equal } from "node:assert/strict";
import { indexOfLargest, lengthOf, pool } from "./arrays.ts";

Deno.test("pooling keeps each bin's largest size, whatever its sign", () => {
  deepEqual(pool(Float32Array.of(1, -5, 0, 2, 3), 2), [1, 4]);
  deepEqual(pool(Float32Array.of(1, 2), 8), [0, 1]);
});

Deno.test("the largest has a place in a row of NaN, and in a whole vocabulary", () => {
  equal(indexOfLargest([NaN, NaN]), 0);
  equal(indexOfLargest(new Float32Array(262_144).with(200_000, 1)), 200_000);
});

Deno.test("a length is finite though its squares would overflow float32", () => {
  equal(lengthOf(Float32Array.of(3 * 2 ** 80, 4 * 2 ** 80)), 5 * 2 ** 80);
});
