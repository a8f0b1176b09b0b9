import { deepEqual } from "node:assert/strict";
import { respelled, swapped, wordAround } from "./gaps.ts";
import { texts } from "./linked.ts";

const MASK = "[MASK]";

Deno.test("a word is masked by its characters, keeps its space, and comes back", () => {
  const typed = { texts: ["🐕 [MASK] it", "a $& b"], hidden: [] };
  const one = swapped(typed, { text: 1, start: 1, stop: 4 }, MASK);
  deepEqual(one, { texts: ["🐕 [MASK] it", "a [MASK] b"], hidden: ["", "$&"] });
  const two = swapped(one, { text: 0, start: 0, stop: 1 }, MASK);
  deepEqual(two, { texts: ["[MASK] [MASK] it", "a [MASK] b"], hidden: ["🐕", "", "$&"] });
  deepEqual(swapped(two, { text: 1, start: 2, stop: 8 }, MASK, "$&"), {
    texts: ["[MASK] [MASK] it", "a $& b"],
    hidden: ["🐕", ""],
  });
});

Deno.test("another model gets its own mask, or the hidden words", () => {
  const gapped = { texts: ["[MASK] [MASK].", "[MASK]"], hidden: ["a", "", "c"] };
  deepEqual(respelled(gapped, MASK, "<mask>").texts, ["<mask> <mask>.", "<mask>"]);
  deepEqual(respelled(gapped, MASK, null), { texts: ["a [MASK].", "c"], hidden: [] });
  deepEqual(respelled({ ...gapped, hidden: ["a"] }, MASK, null).texts, gapped.texts);
});

Deno.test("a word's pieces are masked together, but not its full stop, nor all of a Chinese text", () => {
  const offsets = [[0, 1], [2, 6], [6, 9], [9, 10], [11, 12], [12, 13]];
  const words = offsets.map((_, at) => wordAround("a playing. 東京", offsets, at).join());
  deepEqual(words, ["0,0", "1,2", "1,2", "3,3", "4,4", "5,5"]);
});

Deno.test("hidden words pass through an address whole", () => {
  const words = ["", ",", "%2C", "50%"];
  deepEqual(texts.parse(texts.format!(words)), words);
});
