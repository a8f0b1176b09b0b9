import { deepEqual, ok } from "node:assert/strict";
import { upTo } from "../../../basics/arrays.ts";
import { fitted, placed } from "./labels.ts";

Deno.test("both axes have one scale, and up is up", () => {
  const frame = { x: 0, y: 0, width: 100, height: 100 };
  deepEqual(fitted([{ x: 0, y: 0 }, { x: 4, y: 2 }], frame), [{ x: 0, y: 75 }, { x: 100, y: 25 }]);
});

Deno.test("words on one spot stay apart and in the frame, or are left out", () => {
  const words = upTo(40).map(() => ({ x: 30, y: 50, width: 40, height: 10 }));
  const boxes = placed(words, 200, 100).filter((box) => box !== null);
  ok(boxes.length > 3 && boxes.length < 40);
  for (const [at, { x, y }] of boxes.entries()) {
    ok(x >= 20 && x <= 180 && y >= 5 && y <= 95);
    ok(
      boxes.slice(at + 1).every((other) =>
        Math.abs(other.x - x) >= 40 || Math.abs(other.y - y) >= 10
      ),
    );
  }
});
