import { deepEqual } from "node:assert/strict";
import { stretchAround } from "./stretch.ts";

Deno.test("a stretch holds its token, and is as long as the prompt allows", () => {
  deepEqual(stretchAround(1023, 16, 1024), { start: 1008, stop: 1024 });
  deepEqual(stretchAround(1, 16, 18), { start: 0, stop: 16 });
  deepEqual(stretchAround(0, 16, 1), { start: 0, stop: 1 });
});
