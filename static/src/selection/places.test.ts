import { deepEqual, equal } from "node:assert/strict";
import type { Token } from "../api/types.ts";
import { movedItem, onAxes, samePlace, sameToken, type Split } from "./places.ts";

/** `|` stands between tokens. */
function split(pieces: string, added: string[] = []): Split {
  let at = 0;
  const typed = pieces.split("|");
  return {
    tokens: [...added, ...typed].map((text) => ({ text }) as Token),
    text: typed.join(""),
    first: added.length,
    offsets: typed.map((piece) => [at, at += [...piece].length]),
  };
}

const coarse = split("Olivia| saw| that| that| hurt");
const fine = split("Ol|ivia| saw| that| that| h|urt", ["<s>"]);

Deno.test("a repeated word keeps its own place, and a split one gives its last piece", () => {
  deepEqual([0, 1, 2, 3, 4].map((at) => samePlace(coarse, fine, at)), [2, 3, 4, 5, 7]);
  deepEqual([0, 1, 2, 6].map((at) => samePlace(fine, coarse, at)), [null, 0, 0, 4]);
});

Deno.test("a piece of a word is not the same token as the word", () => {
  deepEqual([0, 1, 3, 4].map((at) => sameToken(coarse, fine, at)), [null, 3, 5, null]);
});

Deno.test("a prefix moves every place, and another text has none", () => {
  equal(sameToken(coarse, split("🦉|:| Olivia| saw| that| that| hurt"), 2), 4);
  equal(samePlace(coarse, split("Ben| saw| that| that| hurt"), 2), null);
});

Deno.test("an index's items are matched to their axes, and moved whole or not at all", () => {
  const axes = ["head", "token", "key"];
  deepEqual(onAxes("0,[1,2]", axes), [["0", "head"], ["[1,2]", "token"]]);
  deepEqual(onAxes("...,4", axes)[1], ["4", "key"]);
  const move = (at: number) => at < 5 ? 2 * at : null;
  deepEqual(
    ["3", "1:3", "2:", "[1,4]", "[1,5]", "0:4:2"].map((item) => movedItem(item, move)),
    ["6", "2:5", "4:", "[2,8]", null, null],
  );
});

Deno.test("the words on both sides of a mask keep their places when it is filled", () => {
  const [masked, filled] = [{ ...split("A| [MASK]| Ran"), masked: true }, split("A| d|og| Ran")];
  deepEqual([0, 1, 2].map((at) => sameToken(masked, filled, at)), [0, null, 3]);
});
