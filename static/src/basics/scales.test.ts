import { deepEqual, equal, ok } from "node:assert/strict";
import { divergingScale, headPalette, robustRange, toRgb } from "./scales.ts";

const TOKENS = (await import("../styles/tokens.css", { with: { type: "text" } })).default;
const HEAD_COLOURS = [...TOKENS.matchAll(/--head-\d+: (#\w+)/g)].map(([, colour]) => colour);

Deno.test("the diverging scale is neutral at zero and clips at both ends", () => {
  const scale = divergingScale("#00f", "#000000", "#c80000");
  deepEqual([-9, 0, 0.5, Infinity].map(scale), [[0, 0, 255], [0, 0, 0], [100, 0, 0], [200, 0, 0]]);
});

Deno.test("an outlier or a masked cell does not stretch the range", () => {
  equal(robustRange([...Array(200).fill(-2), 3000, -Infinity]), 2);
  equal(robustRange([...Array(200).fill(0), 5]), 5);
  equal(robustRange([0, 0]), 1);
});

Deno.test("no two heads look alike, in either theme", () => {
  equal(HEAD_COLOURS.length, 24);
  for (const named of [HEAD_COLOURS.slice(0, 12), HEAD_COLOURS.slice(12)]) {
    const colours = (heads: number) =>
      Array.from({ length: heads }, (_, head) => headPalette(named)(head, heads));
    deepEqual(colours(12), named);
    equal(new Set(colours(128)).size, 128);
    const points = colours(32).map(toRgb);
    for (const [head, a] of points.entries()) {
      for (const b of points.slice(0, head)) {
        ok(Math.hypot(...a.map((level, channel) => level - b[channel])) > 20, `${a} and ${b}`);
      }
    }
  }
});
