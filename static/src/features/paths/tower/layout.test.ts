import { deepEqual, equal, ok } from "node:assert/strict";
import { MathUtils } from "three";
import { sum, upTo } from "../../../basics/arrays.ts";
import { railOf } from "./aligned.ts";
import { bendOf } from "./band.ts";
import type { Subject, Thread } from "./bundles.ts";
import { between } from "./glide.ts";
import { layOut } from "./layout.ts";

MathUtils.seededRandom(17);
const below = (stop: number) => Math.floor(MathUtils.seededRandom() * stop);
const WORDS = ["a", "to", "Mary", "went", "accompanying…", ",", "今日", "WWWWWWWWWWWWW"];

function thread(level: number, from: number, to: number, value: number, number = 0): Thread {
  const words = [{ text: `${level}.10`, paint: "" }, { text: value.toFixed(2), paint: "" }];
  const told = number
    ? [{ text: "The last “to” looks at the second “John”", paint: "", number }]
    : [];
  return { key: `${below(1e9)}`, level, from, to, value, words, told, named: !!number };
}

/** With two towers, the lower one's tokens look both ways, and the upper one's look at them too. */
function random(blocks: number[], tokens: number[], count: number): Subject {
  const last = sum(tokens) - 1;
  const threads = upTo(count).map((rank) => {
    const level = below(sum(blocks));
    const lower = blocks.length > 1 && level < blocks[0];
    const to = lower ? below(tokens[0]) : last - below(2) * below(tokens.at(-1)!);
    const from = below(lower ? tokens[0] : to + 1);
    return thread(level, from, to, (-1) ** below(2) / (rank + 1), rank < 3 ? rank + 1 : 0);
  }).filter(({ from, to }) => from !== to);
  return {
    towers: blocks.map((blocks, at) => (
      { blocks, words: upTo(tokens[at]).map(() => WORDS[below(WORDS.length)]) }
    )),
    followed: last,
    threads,
    mlps: upTo(2).map((at) => ({
      ...thread(sum(blocks) - 1 - below(2), 0, last, 1),
      key: `${at}`,
    })),
  };
}

const DESIGNS = [[[12], [14]], [[12], [1]], [[30], [14]], [[126], [500]], [[6, 6], [12, 5]]];
const STAGES = [[930, 750], [856, 500], [390, 400]];
const CASES = DESIGNS.flatMap(([blocks, tokens]) =>
  STAGES.flatMap(([width, height]) =>
    [0, 5, 16, 16, 48].map((count) => {
      const subject = random(blocks, tokens, count);
      return { subject, height, layout: layOut(subject, width, 70, height) };
    })
  )
);

type Box = { x: number; y: number; width: number; height: number };
const overlap = (a: Box, b: Box) =>
  Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x) > 0.1 &&
  Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y) > 0.1;

Deno.test("no label, run, bead or plate overlaps another, or leaves the picture", () => {
  for (const { layout: { labels, strands, beads, plates, width, height } } of CASES) {
    const boxes: Box[] = [
      ...labels,
      ...strands.map(({ from, to, lane, width }) => ({
        x: Math.min(from, to) + bendOf(from, to) / 2,
        y: lane - width / 2,
        width: Math.abs(to - from) - bendOf(from, to),
        height: width,
      })),
      ...beads.map(({ x, y, size }) => ({
        x: x - size,
        y: y - size,
        width: 2 * size,
        height: 2 * size,
      })),
      ...plates.map(({ y, thickness }) => ({
        x: 0,
        y: y - thickness / 2,
        width,
        height: thickness,
      })),
    ];
    boxes.forEach((box, at) => {
      ok(box.x >= 0 && box.x + box.width <= width && box.y >= 70 && box.y + box.height <= height);
      deepEqual(boxes.slice(0, at).filter((other) => overlap(box, other)), []);
    });
  }
});

Deno.test("every thread rises from its own plate, and stays under the next", () => {
  for (const { subject, layout: { strands, plates } } of CASES) {
    equal(strands.length, subject.threads.length);
    for (const { level, start, lane, arrival } of strands) {
      equal(start, plates[level].y);
      ok(start > lane && lane > arrival && arrival > (plates[level + 1]?.y ?? 0));
    }
  }
});

Deno.test("every token is in a column, and only untouched ones are closed up", () => {
  for (const { subject: { towers, threads }, layout: { columns } } of CASES) {
    equal(
      sum(columns.map(({ closed }) => closed || 1)),
      sum(towers.map(({ words }) => words.length)),
    );
    const open = columns.filter(({ closed }) => !closed).map(({ place }) => place);
    ok(threads.every(({ from, to }) => open.includes(from) && open.includes(to)));
  }
});

Deno.test("the rail's rows are level with their plates and apart, and the selected has one", () => {
  for (const { layout } of CASES) {
    const rows = railOf(layout, 3, 0, layout.height).rows.flat();
    equal(rows[3], layout.height - layout.plates[3].y);
    const given = rows.filter((row) => row !== null);
    ok(given.every((row, at) => !at || row - given[at - 1] > 17));
  }
});

const PAIR = {
  ...random([126], [14], 0),
  mlps: [],
  threads: [thread(90, 2, 13, -1), thread(9, 2, 5, 0.25)],
};

Deno.test("widths are in proportion to effects, and 126 blocks close up to fit", () => {
  const { strands: [weak, strong], plates, height } = layOut(PAIR, 856, 70, 500);
  equal(strong.width, 4 * weak.width);
  equal(height, 500);
  ok(plates[90].y - plates[91].y > 8 * (plates[50].y - plates[51].y));
});

Deno.test("two busy towers close up on a laptop, sooner than scroll", () => {
  const threads = [0, 2, 3, 4, 5, 6, 10, 11].flatMap((level) =>
    [1, 5].map((from) => thread(level, from, level < 6 ? 8 : 11, 1 / (level + from)))
  );
  const subject = { ...random([6, 6], [11, 1], 0), threads };
  equal(layOut(subject, 856, 72, 450).height, 450);
});

Deno.test("a glide starts where the last layout stood, and ends on the next", () => {
  const [from, to] = [PAIR, { ...PAIR, threads: PAIR.threads.slice(1) }].map((own) =>
    layOut(own, 856, 70, 500)
  );
  const lanes = [0, 1].map((share) => between(from, to, share).strands[0].lane.toFixed(6));
  deepEqual(lanes, [from, to].map(({ strands }) => strands[0].lane.toFixed(6)));
  ok(lanes[0] !== lanes[1]);
});
