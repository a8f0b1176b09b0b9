import { deepEqual, equal } from "node:assert/strict";
import { formatSmall } from "./figures.ts";
import { slopedRows } from "./slope.ts";

const rowsOf = (values: number[], gradient: number[], quantity: "gradient" | "product") =>
  slopedRows(
    { values: Float32Array.from(values), step: 1, centre: 0, range: 1 },
    Float32Array.from(gradient),
    { quantity, of: "" },
    gradient.length / 2,
  );

Deno.test("a gradient's scale is its strongest token's, however small, and however many are 0", () => {
  const tiny = 2 ** -100;
  const gradient = [tiny / 8, 0, tiny / 2, -tiny, ...Array(200).fill(0)];
  equal(rowsOf(gradient.map(() => 1), gradient, "gradient").range, tiny);
});

Deno.test("a value with no gradient contributes nothing, even if it is infinite", () => {
  const { values, finite } = rowsOf([-Infinity, 3], [0, -0.5], "product");
  deepEqual([[...values], finite], [[0, -1.5], true]);
});

Deno.test("a small number is never printed as zero", () => {
  const cases = [[0, 2], [0.25, 1], [-0.04, 1], [0.0123, 3], [0.00123, 3], [-3e-30, 2]];
  deepEqual(
    cases.map(([value, decimals]) => formatSmall(value, decimals)),
    ["0", "0.3", "−4e−2", "0.012", "1.2e−3", "−3e−30"],
  );
});
