/** What stands on the lead's deck: a bar for each of a few real numbers, and what each was before. */

import type { PartDescription } from "../../../api/types.ts";
import { greatest, lengthOf, peak, upTo } from "../../../basics/arrays.ts";
import { formatCount } from "../../../basics/numbers.ts";
import { visibleText, wordText } from "../../../basics/visible.ts";
import { rowSize } from "../../../model/layers.ts";
import { sharedHead } from "../../../model/parts.ts";
import { answerWords } from "../../../model/roles/answers.ts";
import { phraseOf } from "../../../model/roles/phrases.ts";
import { barOf, barValues, floorOf } from "../drawing/bars.ts";
import { formatFixed, formatRough } from "../drawing/figures.ts";
import { valueHit } from "../drawing/pick.ts";
import { lengthText } from "../drawing/pipe.ts";
import { patchesOn } from "../drawing/plates.ts";
import { expertLive, figureOf, routingNote, visitLive, visitsOf } from "../drawing/routing.ts";
import { type Interactive, type Paint, type Patch, point } from "../drawing/shapes.ts";
import {
  keysOf,
  lineOf,
  nameOf,
  type Options,
  quoted,
  type Recording,
  type Subject,
} from "../drawing/subject.ts";
import { threadsToLabel } from "../drawing/threads.ts";
import { threadsOf } from "../drawing/weighing.ts";
import type { Cast, Member } from "./cast.ts";

export interface Bar {
  value: number;
  /** What it grows from. */
  before?: number;
  paint: Paint;
  word?: string;
  figure?: string;
  live: Interactive;
}

export interface Phrase {
  name: string;
  /** A star stands for the token. */
  words: string;
  token: string;
  paint: Paint;
}

export interface Figure {
  bars: Bar[];
  phrase: Phrase;
  notes: string[];
  /** What they were before stays on show. */
  outlined?: boolean;
}

export type Staged = Subject & { recording: Recording };

/** The followed token's threads in the selected head, and the one that is to stand out. */
export function ownThreads(recording: Recording, { firstToken }: Pick<Options, "firstToken">) {
  const threads = threadsOf(recording, firstToken)
    .filter(({ head, query }) => head === recording.head && query === recording.position);
  return { threads, bright: threadsToLabel(threads, recording).at(0) };
}

/** A plate is about the followed token, but keys and values are about the one that it looks at. */
export function tokenFor(
  { layer, panel: { part } }: Member,
  recording: Recording,
  options: Options,
) {
  const offers = layer.kind === "heads" && /key|value/.test(part.role);
  const line = lineOf(recording, layer);
  const key = ownThreads(recording, options).bright?.key ??
    (recording.cross ? keysOf(recording).columns[0].position : recording.position);
  const position = offers ? key : recording.position;
  const paint: Paint = offers ? recording.head : "selection";
  return {
    position,
    phrase: { ...phraseOf(part, layer.title), token: quoted(line, position), paint },
  };
}

/** Of a part with a row for each head, the selected head's alone. */
export function inOneHead(
  patch: Patch,
  part: PartDescription,
  { model, recording }: Staged,
): Patch {
  if (patch.shape.length !== 2 || !/head/.test(part.axes[1])) return patch;
  const slot = part.axes[1] === "head" ? recording.head : sharedHead(model, recording.head);
  const count = patch.values.length / patch.shape[0];
  const [values, own, before, gradient] = [patch.values, patch.own, patch.before, patch.gradient]
    .map((all) => all?.subarray(slot * count, (slot + 1) * count));
  return { ...patch, values: values!, own, before, gradient, slot, shape: patch.shape.slice(1) };
}

const NOWHERE = { origin: point(0, 0), across: point(100, 0), down: point(0, 0, 10) };

/** One token's row of a plate. */
export function rowOn(
  { layer, panel }: Member,
  position: number,
  subject: Staged,
): Patch | undefined {
  const patch = patchesOn(NOWHERE, 10, layer, panel, subject.recording)
    .find((one) => one.position === position);
  return patch && inOneHead(patch, panel.part, subject);
}

/** The followed token's row at a stage of the stream. */
function rowOfStream(tensor: string | undefined, { recording }: Staged): Patch | undefined {
  const [rows, { position }] = [recording.stream.get(tensor!), recording];
  const title = `Residual stream · ${quoted(recording, position)}`;
  const names = { tensor: tensor!, part: "", choice: {}, role: "stream", position, title };
  const grid = { columns: 1, rows: 1 };
  return rows && { ...NOWHERE, ...rows, ...names, shape: [rows.values.length], size: [1, 1], grid };
}

/** The row that a part reshapes number by number, if that is drawn. A matrix product has none. */
function inputOf(part: PartDescription, position: number, subject: Staged): Patch | undefined {
  const input = subject.model.parts.find(({ name }) => name === part.reads[0]);
  if (!input || part.op === "linear" || rowSize(input) !== rowSize(part)) return;
  if (subject.recording.stream.has(input.name)) return rowOfStream(input.name, subject);
  const layer = subject.layers.find(({ panels }) => panels.some((one) => one.part === input));
  const panel = layer?.panels.find((one) => one.part === input);
  return layer
    ? rowOn({ layer, panel: panel! }, position, subject)
    : inputOf(input, position, subject);
}

/** An even sample of a row. With `strongest`, that one takes its neighbour's place. */
function sampled(row: Patch, input: Patch | undefined, most: number, strongest: boolean) {
  const step = Math.max(row.step, input?.step ?? 1);
  const known = Math.floor(row.values.length * row.step / step);
  const count = Math.min(known, most);
  const indexes = upTo(count).map((at) => Math.floor(at * known / count) * step);
  const best = strongest && step === 1 ? peak(row.values) : null;
  if (best !== null) indexes[indexes.findLastIndex((index) => index <= best)] = best;
  const bars = indexes.map((index): Bar => {
    const value = row.values[index / row.step];
    return {
      value,
      before: input?.values[index / input.step],
      paint: !Number.isFinite(value) ? "text" : value < 0 ? "negative" : "positive",
      figure: index === best && row.pins
        ? `unit ${index}`
        : count <= 8
        ? (row.slope ? formatRough : (size: number) => formatFixed(size, 2))(value)
        : undefined,
      live: valueHit(row, index, row.origin, []),
    };
  });
  const all = row.shape.reduce((size, axis) => size * axis);
  const numbers = `${count < all ? `${count} of` : "all"} ${formatCount(all)} numbers`;
  return { bars, numbers };
}

function vector(cast: Cast, subject: Staged, options: Options, most: number): Figure {
  const { act, lead, panel, stretches } = cast;
  const { recording } = subject;
  const streams = act === "stream" || act === "write";
  const member = { layer: lead, panel: panel! };
  const token = quoted(recording, recording.position);
  const { position, phrase } = streams
    ? {
      position: recording.position,
      phrase: { ...phraseOf({ role: "stream" }), token, paint: "selection" },
    }
    : tokenFor(member, recording, options);
  const level = stretches.findIndex(({ layer }) => layer === lead);
  const row = streams
    ? rowOfStream(stretches[level].tensor, subject)
    : rowOn(member, position, subject);
  if (!row) return { bars: [], phrase, notes: [] };
  // A change, or a gradient, is not made from the one before it.
  const input = row.own
    ? undefined
    : streams
    ? rowOfStream(stretches[level - 1]?.tensor, subject)
    : inputOf(panel!.part, position, subject);
  const { bars, numbers } = sampled(row, input, most, !!(row.pins || row.own));
  const lengths = [input, row].flatMap((one) =>
    one?.step === 1 ? lengthText(lengthOf(one.values)) : []
  );
  const measured = !row.own && row.step === 1 && (streams || lead.kind === "norm" && !!input);
  const fired = row.values.filter((value) => value > 0).length;
  const notes = [
    measured && `length ${lengths.join(" → ")}`,
    row.pins?.activeOnly && `${formatCount(fired)} of ${formatCount(row.values.length)} fire`,
    numbers,
  ].filter((note) => typeof note === "string");
  // Beside a far greater input, the result could not be seen.
  const alike = input &&
    greatest(bars.map(({ before }) => before!)) < 4 * greatest(bars.map(({ value }) => value));
  return { bars, phrase, notes, outlined: alike };
}

function answers(
  { part }: Cast,
  { model, recording }: Staged,
  options: Options,
  most: number,
): Figure {
  const mode = /logits/.test(part.role) ? "logits" : options.histogram;
  const top = recording.top.slice(0, most);
  const [values, scores] = [barValues(top, mode), barValues(top, "logits")];
  // A leading space shows only where it is all that tells two apart.
  const words = top.map(({ text }) => wordText(text));
  const bars = top.map((_, rank): Bar => {
    const { figure, live, paint } = barOf(rank, recording, mode);
    const before = mode === "logits" ? 0 : scores[rank] / (greatest(scores) || 1) * values[0];
    return {
      value: values[rank],
      before,
      word: words.filter((word) => word === words[rank]).length > 1
        ? visibleText(top[rank].text)
        : words[rank],
      figure,
      live,
      paint: paint ?? (rank ? "bar" : "lead"),
    };
  });
  const token = quoted(recording, recording.position);
  const said = mode === "logits" ? phraseOf({ role: "logits" }) : {
    name: "Chances",
    words: `the likeliest ${answerWords(model).entry}s ${answerWords(model).at} *`,
  };
  const notes = [
    recording.caveat,
    mode === "logits"
      ? top.length > 0 && `bars rise from ${formatFixed(floorOf(top))}`
      : recording.sampling,
  ].filter((note): note is string => !!note);
  return { bars, phrase: { ...said, token, paint: "selection" }, notes };
}

function experts({ tower }: Cast, { recording }: Staged): Figure {
  const { position, routing } = recording;
  const route = routing?.routes.get(position);
  const visits = route ? visitsOf(route) : [];
  const bars = upTo(route?.scores.length ?? 0).map((expert): Bar => {
    const visit = visits.find((one) => one.expert === expert);
    if (!visit) return { value: 0, paint: "bar", live: expertLive(recording, position, expert) };
    return {
      value: visit.size,
      paint: route!.before ? visit.size < 0 ? "negative" : "positive" : "brass",
      word: `${expert}`,
      figure: figureOf(visit, route!),
      live: visitLive(recording, position, visit),
    };
  });
  const { part } = tower.find(({ kind }) => kind === "shelf")!.panels[0];
  const phrase = { ...phraseOf(part), token: quoted(recording, position), paint: "selection" };
  return { bars, phrase, notes: [routingNote(recording) ?? []].flat() };
}

function bias({ lead, panel }: Cast, { recording }: Staged): Figure {
  const { head, position } = recording;
  const bars = patchesOn(NOWHERE, 10, lead, panel!, recording).map((patch): Bar => ({
    value: patch.values[head],
    paint: patch.values[head] < 0 ? "negative" : "positive",
    word: nameOf(recording, patch.position),
    figure: formatFixed(patch.values[head]),
    live: valueHit(patch, head, patch.origin, []),
  }));
  const token = quoted(recording, position);
  return { bars, phrase: { ...phraseOf(panel!.part), token, paint: "selection" }, notes: [] };
}

/** `ems` is the length of the deck, in the size of its words. */
export function figureFor(cast: Cast, subject: Staged, options: Options, ems: number): Figure {
  if (cast.act === "answers") {
    return answers(cast, subject, options, Math.min(8, Math.floor(ems / 4.2)));
  }
  if (cast.act === "experts") return experts(cast, subject);
  if (cast.act === "bias") return bias(cast, subject);
  return vector(cast, subject, options, ems > 30 ? 64 : 32);
}
