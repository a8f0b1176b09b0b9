import { deepEqual, equal } from "node:assert/strict";
import { boxAround, formatBox, parseBox } from "./slices.ts";

Deno.test("a slice reads as NumPy's does", () => {
  const read = (text: string) => formatBox(parseBox(text, [10, 20])!);
  deepEqual(["3", ":, 5", "-2:,:-1", "4:99"].map(read), [
    "3:4,0:20",
    "0:10,5:6",
    "8:10,0:19",
    "4:10,0:20",
  ]);
});

Deno.test("a slice that is empty, out of range or not a slice is refused", () => {
  for (const text of ["", "5:5", "10", "-11", "1,2,3", "a", "1-2", "::2"]) {
    equal(parseBox(text, [10, 20]), undefined, text);
  }
});

Deno.test("the window holds its cell and stays inside the weight", () => {
  equal(formatBox(boxAround([2, 63, 0], [4, 64, 8])), "2:3,52:64,0:8");
});
