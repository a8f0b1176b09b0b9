/** Every field of the address, with random values and with junk. */

import { deepEqual, equal } from "node:assert/strict";
import type { Signal } from "@preact/signals";
import { MathUtils } from "three";
import { upTo } from "../basics/arrays.ts";
import { startedFrom } from "../features/compare/draft.ts";
import { chosenBaseline, fromBaseline } from "../selection/baseline.ts";
import * as compare from "../selection/compare.ts";
import { TOPICS } from "../model/roles/designs/topics.ts";
import { type Edit, KINDS } from "../selection/edits/edit.ts";
import * as edits from "../selection/edits/state.ts";
import * as learn from "../selection/learn/link.ts";
import * as lesson from "../selection/lesson/state.ts";
import * as inspector from "../selection/inspector.ts";
import { pane } from "../selection/selection.ts";
import * as circuits from "../selection/circuits/link.ts";
import * as paths from "../selection/paths/link.ts";
import { focus, plates, trueScale } from "../selection/scene.ts";
import { tintedBy } from "../selection/surprise.ts";
import * as choices from "../selection/sweeps/choices.ts";
import * as sweep from "../selection/sweeps/state.ts";
import * as trace from "../selection/trace/state.ts";
import * as words from "../selection/words.ts";
import { fragmentOf } from "../selection/history.ts";
import { readLink, writeLink } from "../selection/linked.ts";
import * as selection from "../selection/selection.ts";

const ROUNDS = 200;
MathUtils.seededRandom(8);

const below = (stop: number) => Math.floor(MathUtils.seededRandom() * stop);
const any = <const T>(...choices: readonly T[]) => () => choices[below(choices.length)];
const some = <T>(draw: () => T, least = 1) => () => upTo(least + below(4)).map(() => draw());
const flag = any(true, false);
const whole = () => below(10 ** below(10));
/** A link keeps three decimals. */
const between = (least: number, most: number) => () =>
  (1000 * least + below(1000 * (most - least) + 1)) / 1000;

const piece = any(
  ...` \t\r\n\0"'\\;:,*&=+#?/%-.09ax今🦉\u0301\u2028\u202e\ufeff`,
  ...[
    "%2C",
    "%zz",
    "on",
    "null",
    "value:1",
    'source:"',
    "1e999",
    "Infinity",
    "__proto__",
    "</script>",
  ],
);
const text = () => some(piece, 0)().join("") + some(piece, 0)().join("");
const part = any("embed", "blocks.9.attn.z", "decoder.blocks.0.cross_attn.pattern");
const model = any("gpt2", "owner/name-1.5", "local/a folder", "design?width=64&heads=4");

const edit = (): Edit => ({
  kind: any(...KINDS)(),
  name: part(),
  index: any("", ":", "-1", ":,6", "0:4,...,::2")(),
  ...flag() && { value: between(-5, 5)() * 10 ** (below(70) - 35) },
  ...flag() && flag() && { value: some(between(-5, 5))() },
  ...flag() && { source: text() },
  ...flag() && { baseline: text() },
  ...flag() && { model: text() },
  ...flag() && { seed: whole(), to: text() },
  ...flag() && { length: whole() },
  ...flag() && { held: text() },
});

const view = () => ({
  turn: between(-70, 70)(),
  tilt: between(4, 60)(),
  zoom: between(1, 200)(),
  x: between(-900, 900)(),
  y: between(-900, 900)(),
});

const settings = () => ({
  task: any("repeat", "sort", "text")(),
  blocks: 1 + below(4),
  heads: 1 + below(8),
  learning_rate: any(0.000001, 0.005, 1, 1000)(),
  seed: whole(),
});

const FIELDS: [draw: () => unknown, ...signals: Signal<unknown>[]][] = [
  [model, selection.model, startedFrom, chosenBaseline],
  [part, selection.part],
  [text, ...Object.values(words)],
  [text, selection.prompt, selection.target, selection.full, edits.source],
  [text, sweep.word, sweep.rival, inspector.tab, trace.weightSlice],
  [whole, selection.block, selection.position, selection.head, selection.seed, selection.tour],
  [whole, inspector.pairedKey, inspector.unit, inspector.expert, inspector.tracked],
  [whole, trace.toward, lesson.slide],
  [() => flag() ? whole() : "none", trace.against],
  [() => 1 + below(1000), selection.topK, trace.termCount],
  [some(whole), selection.ids, selection.sourceIds, selection.spans],
  [flag, selection.chat, selection.bos, selection.positions, selection.flat, selection.greedy],
  [flag, edits.difference, sweep.withEdits, inspector.averaged, lesson.editing, trueScale],
  [flag, sweep.mapped, paths.wholeModel, fromBaseline, focus],
  [any("cut", "patch", "attention", "circuit"), paths.rankedBy],
  [() => 1 + below(circuits.MOST_EDGES), circuits.edgeCount],
  [flag, circuits.composing],
  [() => 1 + below(paths.MOST_THREADS), paths.threadCount],
  [() => flag() ? { name: part(), index: some(whole)() } : "none", paths.chosenThread],
  [between(0, 1), selection.explode],
  [between(0, 2), selection.temperature],
  [between(0.01, 1), selection.topP],
  [view, selection.view],
  [
    some(() => ({ start: whole(), ...flag() && { temperature: whole(), edits: text() } }), 0),
    selection.writers,
  ],
  [some(edit, 0), selection.edits],
  [some(() => ({ name: part(), index: some(whole)() }), 0), trace.walk],
  [
    some(() => ({ prompt: text(), source: text(), word: text(), rival: text() }), 0),
    sweep.morePairs,
  ],
  [() => [...new Set(["tiny", ...some(model)()])], compare.chosen],
  [any("decoder", "encoder"), selection.tower],
  [text, selection.pair],
  [() => [...some(text, 0)(), "a word"], selection.hidden],
  [any("mask", "follow"), selection.click],
  [any("thin", "full", "hidden"), selection.firstToken],
  [any("attention", "carried", "effect"), selection.threads],
  [any("value", "gradient", "product"), plates],
  [any("attention", "surprise"), tintedBy],
  [any("probabilities", "logits"), selection.histogram],
  [any("compare", "design", "learn"), selection.sheet],
  [settings, learn.training],
  [() => upTo(below(learn.MOST_OVERLAID + 1)).map(settings), learn.overlaid],
  [text, learn.ownText, learn.letters, learn.weight],
  [whole, learn.step],
  [any(...learn.LONGER), learn.steps],
  [some(whole), learn.drawnHeads, learn.weightCell],
  [any(...learn.PHASES), learn.slowly],
  [any(...edits.TOOLS), edits.tool],
  [any(...Object.keys(choices.KINDS), "blocks.*.attn.q"), choices.kind],
  [any(...choices.VALUES), choices.givenValues],
  [any(...choices.MEASURES), choices.measure],
  [() => 1 + below(1024), choices.blocksAtOnce],
  [text, choices.to],
  [any("about", "trace", "edit", "baseline"), inspector.mode],
  [any("cell", "word"), inspector.traceView],
  [any(...inspector.ROLES), inspector.role],
  [any("rail", "stage", "inspector"), pane],
  [any("design", "counts"), compare.aspect],
  [any(...compare.NUMBER_TYPES), compare.numberType],
  [() => 1 + below(compare.MOST_TEXTS), compare.contextLength, compare.batchSize],
  [any(...TOPICS.map(({ id }) => id)), compare.topic],
];
const SIGNALS = FIELDS.flatMap(([, ...signals]) => signals);

/** The fields that the page asks a link for. */
const NAMES: string[] = [];
readLink(Object.assign(new URLSearchParams(), { get: (name: string) => (NAMES.push(name), null) }));

/** By way of a browser's address. */
function reopen(): void {
  const { hash } = new URL(fragmentOf(writeLink()), "http://localhost/");
  readLink(new URLSearchParams());
  equal(String(writeLink()), "");
  readLink(new URLSearchParams(hash.slice(1)));
}

Deno.test("a link gives back any value of every field", () => {
  equal(new Set(SIGNALS).size, NAMES.length, "A field of the address is missing from FIELDS.");
  for (let round = 0; round < ROUNDS; round++) {
    const drawn = FIELDS.flatMap(([draw, ...signals]) => signals.map(() => draw()));
    SIGNALS.forEach((signal, at) => signal.value = drawn[at]);
    // A pasted text is passed on only while it is on show.
    if (selection.sheet.value !== "learn") drawn[SIGNALS.indexOf(learn.ownText)] = "";
    reopen();
    SIGNALS.forEach(({ value }, at) => deepEqual(value, drawn[at]));
  }
});

Deno.test("junk in any field is read as something that a link can hold", () => {
  const junk = any(
    text,
    () => `zero embed ${text()}`,
    () => `embed*${text()}`,
    () => "9".repeat(below(400)),
  );
  for (let round = 0; round < ROUNDS; round++) {
    readLink(new URLSearchParams(NAMES.map((name) => [name, junk()()])));
    const link = String(writeLink());
    reopen();
    equal(String(writeLink()), link);
  }
});
