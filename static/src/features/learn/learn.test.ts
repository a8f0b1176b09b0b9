import { deepEqual, equal, ok } from "node:assert/strict";
import { upTo } from "../../basics/arrays.ts";
import { MODELS } from "../../../tests/specimens.ts";
import { barOf, layOut, pointOn, postOf } from "./drawing/decks.ts";
import { onLedge, pathOf, type Sight, stateOf } from "./reading.ts";
import { aboutAnswer, aboutBlock, percent, plainly } from "./sentences.ts";
import { stopsOf } from "./slow/stops.ts";
import { TASKS } from "./tasks.ts";

const LETTERS = [..."xabcab"];

/** Each letter looks only where `key` says, or evenly if it says nothing. */
const pattern = (key: (query: number) => number | undefined) =>
  upTo(6).map((query) =>
    upTo(6).map((at) =>
      key(query) === undefined ? Number(at <= query) / (query + 1) : Number(at === key(query))
    )
  );
const [EVEN, BACK] = [pattern(() => undefined), pattern((query) => Math.max(query - 1, 0))];
const onLast = (key: number) => pattern((query) => query === 5 ? key : undefined);

const sightOf = (patterns: number[][][], chances: number[]): Sight => (
  {
    step: 0,
    letters: LETTERS,
    alphabet: [..."abcx"],
    patterns,
    chances,
    right: "c",
    firstMarked: 4,
  }
);

const told = (sight: Sight) => [
  ...pathOf(sight).map((look, block) => plainly(aboutBlock(sight, block, look))),
  plainly(aboutAnswer(sight)),
  stateOf(sight),
];

Deno.test("a circuit is told of only when every link of it is there", () => {
  deepEqual(told(sightOf([BACK, onLast(3)], [0, 0, 1, 0])), [
    "Every letter looks at the one before, so “c” looks at “b”.",
    "The last “b” looks at the “c” that followed the earlier “b”.",
    "So it says “c”, which is right.",
    "A circuit",
  ]);
  deepEqual(told(sightOf([EVEN, EVEN], [0.4, 0.2, 0.2, 0.2])), [
    "The last “b” divides its look. The largest share is 17%.",
    "The last “b” divides its look. The largest share is 17%.",
    "It guesses “a”, but “c” is right.",
    "A blur",
  ]);
  // It is right, but not by copying what it looked at.
  deepEqual(told(sightOf([BACK, onLast(1)], [0, 0, 1, 0])).slice(1), [
    "The last “b” looks mostly at “a”, with 100%.",
    "It says “c”, which is right.",
    "Gets it right",
  ]);
  equal(stateOf(sightOf([EVEN, onLast(3)], [0, 0, 1, 0])), "Gets it right");
  deepEqual([0, 0.004, 0.996, 1].map(percent), ["0%", "<1%", "99%", "100%"]);
});

Deno.test("a task marks a prompt only where it has one right answer", () => {
  const right = (task: "repeat" | "sort") => (text: string) => TASKS[task].mark([...text]).right;
  deepEqual(
    ["qzplanetplane", "abcabcab", "aaaa", "abc", "abaca", "a", ""].map(right("repeat")),
    ["t", "c", "a", null, null, null, null],
  );
  deepEqual(
    ["planet>ael", "cab>", "cab>abc", "cab>b", "cab", ">", "cab>abc."].map(right("sort")),
    ["n", "a", ".", null, null, null, null],
  );
});

Deno.test("a short ledge keeps the answer, and its letters' order", () => {
  const { alphabet, chances } = onLedge(sightOf([], [0.1, 0.2, 0.3, 0.4]), 2, [..."bac"]);
  deepEqual([alphabet, chances], [["b", "x"], [0.2, 0.4]]);
});

Deno.test("the decks and the tallest bar stay in their box, and apart", () => {
  for (const [width, height] of [[366, 230], [740, 320], [740, 440], [1500, 800]]) {
    for (const blocks of [1, 2, 3, 4]) {
      const { decks, ledge } = layOut({ width, height }, blocks, 13, 26);
      [...decks, ledge].forEach((deck, at, all) => {
        ok(pointOn(deck, 0, 1).x >= 0 && pointOn(deck, 1).x <= width);
        ok(pointOn(deck, 0, 0, 1).y <= height);
        for (const along of at ? [0, 1] : []) {
          ok(pointOn(deck, along, 0, 1).y < pointOn(all[at - 1], along, 1).y);
        }
      });
      ok(postOf(decks[0], 0).x < postOf(decks[0], 12).x);
      ok(barOf(ledge, 25, 1).lid.every(({ y }) => y >= 0));
    }
  }
});

Deno.test("a slow pass meets each layer once, in the order of the arithmetic", () => {
  const model = MODELS.modern;
  const names = model.parts.map(({ name }) => name);
  const order = stopsOf(model).map(({ layer }) => names.indexOf(layer.parts[0].name));
  deepEqual(order, [...new Set(order)].sort((a, b) => a - b));
  equal(order[0], 0);
  deepEqual([...new Set(stopsOf(model).map(({ block }) => block))], upTo(model.stacks[0].blocks));
});
