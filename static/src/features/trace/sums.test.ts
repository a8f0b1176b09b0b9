import { equal } from "node:assert/strict";
import { applied } from "./sums.ts";

Deno.test("a function of the total keeps the factor before it", () => {
  equal(applied("sin(total)")!.written, "sin");
  equal(applied("1.1386294 * sin(total)")!.written, "1.139\u00a0×\u00a0sin");
});
