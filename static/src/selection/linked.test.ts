import { deepEqual, equal } from "node:assert/strict";
import { readLink, writeLink } from "./linked.ts";
import * as selection from "./selection.ts";

Deno.test("a link's fields are read with their types", () => {
  readLink(new URLSearchParams("block=0&ids=1,2&view=-10,5,2,0.5,0&first=hidden&temperature=0"));
  deepEqual(
    [selection.block, selection.ids, selection.view, selection.firstToken, selection.temperature]
      .map(({ value }) => value),
    [0, [1, 2], { turn: -10, tilt: 5, zoom: 2, x: 0.5, y: 0 }, "hidden", 0],
  );
});

Deno.test("what cannot be read falls back to its default", () => {
  readLink(new URLSearchParams("block=-1&head=x&explode=7&view=1,2&first=?&temperature=&ids=1,,2"));
  equal(String(writeLink()), "");
});
