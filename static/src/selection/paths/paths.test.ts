import { deepEqual, equal, match } from "node:assert/strict";
import { MODELS } from "../../../tests/specimens.ts";
import type { Found } from "./measuring.ts";
import { checked, ending, standing, told } from "./sentences.ts";
import { type Paths, pathThrough, strongest, type Thread } from "./threads.ts";
import { pairWords, tokenWords } from "./words.ts";

const tokens = (text: string) =>
  text.split(" ").map((word, id) => ({ id, text: ` ${word}`, character: null }));
const candidate = (text: string, id: number) => ({ id, text, probability: 0.25, logit: 0 });
const [ANN, BO] = [candidate(" Ann", 1), candidate(" Bo", 2)];

function thread(block: number, token: number, source: number, effect: number, more = {}) {
  const name = `blocks.${block}.attn.pattern`;
  const plain = { stack: null, from_encoder: false, parked: false, own_effect: null, head: 0 };
  return { ...plain, name, block, token, source, effect, measured: true, ...more } as Thread;
}

function found(answer: Partial<Paths> = {}, more = {}, recipe = {}) {
  const run = { tokens: tokens("So Ann met Bo and Bo told"), source: [] };
  const plain = {
    mode: "effect",
    position: 6,
    toward: ANN,
    against: BO,
    value: 2,
    in_source: null,
  };
  const shown = { model: MODELS.plain, run, recipe };
  return { shown, answer: { ...plain, ...answer }, second: null, ...more } as unknown as Found;
}

Deno.test("a path takes the strongest thread that meets it, in an earlier or later block", () => {
  const [low, high] = [thread(0, 5, 3, 0.3), thread(1, 6, 5, -0.5)];
  const weaker = thread(0, 5, 2, 0.2);
  const beside = thread(1, 5, 1, 0.9);
  const parked = thread(0, 5, 0, 0.8, { parked: true });
  const { answer } = found({ threads: [beside, parked, high, low, weaker] });
  deepEqual(pathThrough(MODELS.plain, answer, high), [low, high]);
  deepEqual(pathThrough(MODELS.plain, answer, weaker), [weaker, high]);
  deepEqual(pathThrough(MODELS.plain, answer, beside), [beside]);
  match(ending(found(), beside), /^No strong thread .* from the second “Bo”\.$/);
  const faint = thread(0, 5, 3, 0.04);
  deepEqual(pathThrough(MODELS.plain, { ...answer, threads: [high, faint] }, high), [high]);
});

Deno.test("a path takes a weaker way up where the strongest is a dead end", () => {
  const [low, deadEnd, through] = [thread(0, 3, 1, 1), thread(1, 5, 3, 0.9), thread(1, 6, 3, 0.2)];
  const { answer } = found({ threads: [low, deadEnd, through] });
  deepEqual(pathThrough(MODELS.plain, answer, low), [low, through]);
  const cutOff = { ...answer, threads: [low, deadEnd] };
  deepEqual(pathThrough(MODELS.plain, cutOff, low), [low, deadEnd]);
});

Deno.test("a path passes from the encoder to the decoder only by cross-attention", () => {
  const inEncoder = thread(1, 2, 0, 0.3, {
    stack: "encoder",
    from_encoder: true,
    name: "encoder.blocks.1.attn.pattern",
  });
  const [own, across] = ["attn", "cross_attn"].map((sublayer, at) =>
    thread(0, 6, 2, 1 - at / 2, {
      stack: "decoder",
      name: `decoder.blocks.0.${sublayer}.pattern`,
      from_encoder: at === 1,
    })
  );
  const { answer } = found({ threads: [own, across, inEncoder] });
  deepEqual(pathThrough(MODELS.towers, answer, inEncoder), [inEncoder, across]);
  deepEqual(pathThrough(MODELS.towers, answer, own), [own]);
});

Deno.test("by attention every block has a thread, however few are asked for", () => {
  const threads = [[0, 0.9], [0, 0.8], [1, 0.1]]
    .map(([block, weight]) => thread(block, 6, 1, 0, { effect: null, weight }));
  deepEqual(strongest(found({ mode: "attention", threads }).answer, 1), [threads[0], threads[2]]);
});

Deno.test("words that read the same are told apart", () => {
  const run = { ...found().shown.run, tokens: tokens(`b${" a".repeat(12)}`) } as never;
  deepEqual(
    [0, 2, 11, 12].map((at) => tokenWords(run, at, false)),
    ["“b”", "the second “a”", "“a” at 11", "the last “a”"],
  );
  deepEqual(pairWords(found({ against: candidate("Ann", 3) }).answer), ["␣Ann", "Ann"]);
});

Deno.test("a card claims only what was measured", () => {
  const patching = found({}, { second: { prompt: "other" } });
  const cards: [Found, Thread, string][] = [
    [
      found(),
      thread(1, 6, 2, 0.5),
      "“told” looks at “met”, and that helps “Ann”. Cut it, and the gap falls by 0.50.",
    ],
    [
      found(),
      thread(1, 6, 1, -1),
      "“told” looks at “Ann”, yet works against that very word: it helps “Bo”. Cut it, and the gap rises by 1.00.",
    ],
    [
      found({ against: null }),
      thread(1, 5, 2, -0.004, { measured: false }),
      "The second “Bo” looks at “met”, and that probably holds “Ann” back. Cut it, and its log-probability should rise by about 0.004.",
    ],
  ];
  for (const [own, selected, words] of cards) equal(told(own, selected), words);
  match(told(found(), thread(1, 6, 0, 1, { parked: true })), /^“told” is parked on “So”\. Cut it/);
  equal(/Cut|very word/.test(told(patching, thread(1, 6, 1, -1))), false);
});

Deno.test("the gap is told with its sign, its token and its edits", () => {
  equal(
    standing(found({ value: -1.5, position: 3 }, {}, { edits: [{}] })),
    "With your edits, after the first “Bo”, “Ann” is behind “Bo”, by a gap of −1.50.",
  );
  const check = (value: number, top: typeof ANN) =>
    checked(found({ threads: [], check: { threads: [0, 1], value, top } }));
  match(check(-1, BO), /from 2\.00 to −1\.00: “Bo” is then ahead\.$/);
  match(check(1, candidate(" it", 9)), /“Ann” is still ahead\. The likeliest token is then “it”/);
});
