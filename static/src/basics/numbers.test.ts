import { deepEqual, equal } from "node:assert/strict";
import { formatBytes, formatCompact, formatFlops, formatShape, formatValue } from "./numbers.ts";

Deno.test("sizes take the unit that leaves three digits", () => {
  deepEqual([0, 73728, 497759232, 2 ** 40].map(formatBytes), ["0 B", "72 KiB", "475 MiB", "1 TiB"]);
  deepEqual([124439808, 8030261248, 999999].map(formatCompact), ["124M", "8.03B", "1M"]);
  equal(formatFlops(247e6), "247 MFLOPs");
});

Deno.test("values keep four digits and their sign", () => {
  deepEqual([0, -0.12345678, 2987.4, -Infinity].map(formatValue), ["0", "−0.1235", "2987", "−∞"]);
});

Deno.test("an axis of tokens takes the run's length, or reads T", () => {
  equal(formatShape([null, 3072], 14), "14×3,072");
  equal(formatShape([12, null, null]), "12×T×T");
});
