/** The slices of a run that the stage shows: first what the threads need, and then the rest. */

import {
  askRun,
  fetchCarried,
  fetchPart,
  fetchTensor,
  type Measure,
  type Slice,
  type Tensor,
  tensorsOf,
} from "../../api/client.ts";
import type { PartDescription, RunSummary, Token } from "../../api/types.ts";
import { outputPart } from "../../model/parts.ts";
import { indexOfLargest, mean, upTo } from "../../basics/arrays.ts";
import { type Sampling, samplingInWords, type threads } from "../../selection/selection.ts";
import { attentionOf, headWeights, type Shown } from "../../selection/shown.ts";
import { visibleText, wordText } from "../../basics/visible.ts";
import type { Goal } from "../../selection/trace/state.ts";
import { changedRows } from "./drawing/change.ts";
import {
  type Contents,
  type Line,
  type Looks,
  rangeOf,
  type Rows,
  type Slope,
  type Weighing,
} from "./drawing/subject.ts";
import { changedByExpert } from "./drawing/routing.ts";
import { loadRouting } from "./routes.ts";
import { slopedRows } from "./drawing/slope.ts";
import { switchedOff } from "./drawing/switched.ts";
import { windowOn } from "./drawing/weighing.ts";
import { wordRoom } from "./plan/camera.ts";
import type { Size } from "./plan/layout.ts";
import { capacityFor, evenCount } from "./plan/columns.ts";
import { isByKey, type Layer, loneToken, type Panel, rowSize } from "../../model/layers.ts";
import {
  answerCount,
  answerPart,
  chancesOf,
  isGap,
  isUnread,
  labelsOf,
  taskOf,
} from "../../model/task.ts";
import { emsOf } from "../../widgets/diagram/fit.ts";
import { aloneWords } from "../../model/roles/answers.ts";
import { type Live } from "../../selection/inspector.ts";

const BARS = { alone: 12, tight: 9, beside: 5 };
/** More columns would leave no room to print their numbers. */
const MOST_PRINTED = 8;
/** From afar a plate has room for fewer cells than this. */
const ENOUGH_VALUES = 2000;

/** Sorting is the costly step, and the client's cache gives the same buffer back. */
const scales = new WeakMap<ArrayBufferLike, Pick<Rows, "centre" | "range" | "finite">>();

function scaleOf(values: Float32Array, rows: number, centred: boolean) {
  if (!scales.has(values.buffer)) {
    const centre = centred ? mean(values.filter(Number.isFinite)) || 0 : 0;
    const range = rangeOf(centre ? values.map((value) => value - centre) : values, rows);
    scales.set(values.buffer, { centre, range, finite: values.every(Number.isFinite) });
  }
  return scales.get(values.buffer)!;
}

/** The longest stride along a part's last axis that leaves enough, and treats its heads alike. */
function strideFor(part: PartDescription, rows: number): number {
  const even = (step: number) => part.shape.length === 2 || part.shape.at(-1)! % step === 0;
  const enough = (step: number) => rowSize(part) * rows / step >= ENOUGH_VALUES;
  return [32, 16, 8, 4, 2].find((step) => even(step) && enough(step)) ?? 1;
}

async function fetchEffects(run: RunSummary, now: Shown, goal: Goal, abort: AbortSignal) {
  const asked = { block: attentionOf(now), position: now.position, ...goal };
  const { shape, values } = await askRun(run, "attribution/{block}/sources", asked, abort);
  const sizes = (values as (number | null)[][]).flat();
  return { shape, values: Float32Array.from(sizes, (size) => size ?? NaN) };
}

/** `alone` words a token with no rival. */
async function goalInWords(
  { model, run }: Live,
  { toward, against }: Goal,
  alone: (word: string) => string,
  abort: AbortSignal,
) {
  async function word(token: number) {
    const known = labelsOf(model)[token] ??
      [...run.top, ...run.tokens].find(({ id }) => id === token)?.text;
    const asked = { token, position: run.tokens.length - 1 };
    return `“${wordText(known ?? (await askRun(run, "lens/rank", asked, abort))[0].text)}”`;
  }
  if (against === null) return alone(await word(toward));
  return (await Promise.all([word(toward), word(against)])).join(" less ");
}

type Frame = Omit<Looks, "pattern" | "before"> & { before: Weighing | null };

const positionsOf = ({ columns }: Line) => columns.map(({ position }) => position);

/** Two towers share the length that one would have. A closed decoder gets the least. */
const SHARES = { source: 0.75, target: 0.5, closed: 0.25 };

interface Asked {
  room: number;
  tight: boolean;
  /** The run without the edits, or another model's, if the drawing is to show the difference from it. */
  baseline: RunSummary | null;
  /** The gradient that the plates are to show. */
  sloped: Pick<Slope, "quantity"> & { measure: Goal & Measure } | null;
}

interface AskedOfLooks extends Asked {
  layers: Layer[];
  /** The 3D view's, which the words must fit. */
  viewport: Size | null;
  measure: typeof threads.value;
  goal: Goal | null;
  /** Tokens that must have a column. */
  wanted: { own: number[]; other: number[] };
}

/** Which tokens get a column. The patterns between them and the plates can then load side by side. */
export async function loadFrame(
  now: Shown,
  { layers, measure, goal, room, viewport, baseline, sloped, wanted }: AskedOfLooks,
  abort: AbortSignal,
): Promise<Frame | null> {
  const { run, stack, tower, tokens, position, head, attention, mask, pattern, cross } = now;
  if (!run || !attention) return null;
  const weigh = async (of: RunSummary) => ({
    attention: await fetchPart(of, pattern, { index: `:,${position},:` }, abort),
    carried: measure === "carried" ? await fetchCarried(of, attentionOf(now), {}, abort) : null,
    effect: goal && await fetchEffects(of, now, goal, abort),
  });
  const [own, before, words, of] = await Promise.all([
    weigh(run),
    baseline && weigh(baseline),
    goal
      ? goalInWords(
        { ...now, run },
        goal,
        (word) => chancesOf(now.model) === "softmax" ? `${word} less the mean` : word,
        abort,
      )
      : "",
    sloped
      ? goalInWords(
        { ...now, run },
        sloped.measure,
        (word) => `the ${aloneWords(now.model)} of ${word}`,
        abort,
      )
      : "",
  ]);
  const slope = sloped ? { quantity: sloped.quantity, of } : undefined;

  const off = switchedOff(now.recipe, now);
  const cut = off.threads.filter(({ query }) => query === position).map(({ key }) => key);
  const markers = !mask && !stack && run.special?.includes(true) ? run.special : undefined;
  const ems = viewport && wordRoom(layers, viewport);
  const lineOn = (
    tokens: Token[],
    position: number,
    share: number,
    side: "own" | "other",
    seen = false,
  ) =>
    windowOn(seen ? { ...own, before } : null, {
      tokens,
      position,
      head,
      capacity: Math.min(
        Math.ceil(capacityFor(tokens.map(({ text }) => text), room) * share),
        layers[0].printed ? MOST_PRINTED : Infinity,
      ),
      wanted: seen ? [...wanted[side], ...cut] : wanted[side],
      room: ems?.[side],
    });
  const share = tower.has_source ? SHARES.target : tower.is_source ? SHARES.source : 1;
  const line = lineOn(tokens, position, share, "own", !cross);

  const focus = cross ? indexOfLargest(headWeights(now)) : 0;
  const other = tower.is_source
    ? lineOn(run.tokens, run.tokens.length - 1, SHARES.closed, "other")
    : stack && lineOn(run.source, focus, SHARES.source, "other", cross);
  return {
    ...line,
    other,
    cross,
    mask,
    markers,
    position,
    head,
    ...own,
    before,
    off,
    goal: words,
    slope,
  };
}

export async function loadLooks(
  now: Shown,
  frame: Frame,
  baseline: RunSummary | null,
  abort: AbortSignal,
): Promise<Looks> {
  const slice = {
    positions: positionsOf(frame),
    ...frame.cross && { sources: positionsOf(frame.other!) },
  };
  const [pattern, unedited] = await Promise.all(
    [now.run, baseline].map((of) => of && fetchPart(of, now.pattern, slice, abort)),
  );
  const before = frame.before && { ...frame.before, pattern: unedited! };
  const ofModels = !!baseline && baseline.model !== now.run!.model;
  return { ...frame, pattern: pattern!, before, ofModels };
}

function caveatOn({ model, run, position }: Shown): string | undefined {
  if (isUnread(model, run!, position)) return "no answer: not read at this token";
  if (taskOf(model) === "masked_token" && !isGap(run!, position)) {
    return "no gap: it sees this token";
  }
}

/** Unless `near`, a plate gets no more values than it can show. */
export async function loadContents(
  now: Shown,
  layers: Layer[],
  frame: Frame,
  { near, room, tight, baseline, sloped, settings }: Asked & { near: boolean; settings: Sampling },
  abort: AbortSignal,
): Promise<Contents> {
  const [run, { position }] = [now.run!, frame];
  const [own, unedited] = [tensorsOf(run, abort), baseline && tensorsOf(baseline, abort)];
  const gradients = sloped && tensorsOf(run, abort, sloped.measure);

  async function read(
    name: string,
    slice: Slice,
    step = 1,
    centred = false,
    pick = ({ values }: Tensor) => values,
  ) {
    async function from(tensors: typeof own): Promise<Rows> {
      const values = pick(await tensors(name, slice));
      return { values, step, ...scaleOf(values, slice.positions?.length ?? 1, centred) };
    }
    const [rows, before, gradient] = await Promise.all(
      [from(own), unedited && from(unedited), gradients?.(name, slice).then(pick)],
    );
    if (gradient) {
      return [
        name,
        slopedRows(rows, gradient, frame.slope!, slice.positions?.length ?? 1),
      ] as const;
    }
    const vocabulary = centred ? answerCount(now.model) : undefined;
    return [name, before ? changedRows(before, rows, vocabulary) : rows] as const;
  }

  function readPanel(layer: Layer, panel: Panel) {
    const [{ part }, token] = [panel, loneToken(layer, panel, position)];
    const positions = positionsOf(layer.aside ? frame.other! : frame);
    if (isByKey(part)) {
      const pick = ({ shape: [heads, keys], values }: Tensor) =>
        Float32Array.from(
          positions.flatMap((key) => upTo(heads).map((head) => values[head * keys + key])),
        );
      return read(part.name, { index: `:,${position},:` }, 1, false, pick);
    }
    const whole = near || baseline || sloped || /pins|router|shelf/.test(layer.kind);
    const step = whole ? 1 : strideFor(part, token === null ? positions.length : 1);
    const index = `${token ?? ":"},${":,".repeat(part.shape.length - 2)}::${step}`;
    // Adding a constant to every logit changes nothing, so zero is no landmark among them.
    const centred = part.axes.includes("vocabulary");
    return read(part.name, token === null ? { index, positions } : { index }, step, centred);
  }

  /** A difference is between the model's own probabilities, so sampling does not reshape them. */
  async function readTop() {
    if (!layers.some(({ kind }) => kind === "bars")) return { top: [], sampling: "" };
    const most = now.stack
      ? BARS.beside
      : Math.min(tight ? BARS.tight : BARS.alone, BARS.alone * room);
    const asked = { position, count: Math.min(most, answerCount(now.model)) };
    const row = (of: RunSummary, name: string) =>
      fetchTensor(of, name, { index: `${position},::1` }, abort);
    const [logits, probabilities] = [
      outputPart(now.model, "logits")!.name,
      answerPart(now.model).name,
    ];
    const ranked = { logits, probabilities };
    // The server ranks no logits that are not finite, and its refusal would hold back the plates.
    if (now.recipe.edits && !(await row(run, logits)).values.every(Number.isFinite)) {
      return { top: [], sampling: "the logits are not finite" };
    }
    if (!baseline) {
      const top = await askRun(run, "top", { ...asked, ...settings }, abort);
      return { top, ranked, sampling: samplingInWords(settings) };
    }
    const [top, { values: scores }, { values: chances }] = await Promise.all(
      [askRun(run, "top", asked, abort), row(baseline, logits), row(baseline, probabilities)],
    );
    // By way of the likeliest token, since another's probability may have been rounded to 0.
    const best = indexOfLargest(chances);
    const before = (id: number) => ({
      logit: scores[id],
      probability: chances[id],
      logProbability: chancesOf(now.model) === "softmax"
        ? scores[id] - scores[best] + Math.log(chances[best])
        : Math.log(chances[id]),
    });
    return { top: top.map((one) => ({ ...one, before: before(one.id) })), ranked, sampling: "" };
  }

  const plates = layers.filter(({ kind }) => kind !== "attention" && kind !== "bars");
  const streams = layers.flatMap(({ junction }) => junction?.stream ?? []);
  const [bars, panels, stream, routing] = await Promise.all([
    readTop(),
    Promise.all(plates.flatMap((layer) => layer.panels.map((panel) => readPanel(layer, panel)))),
    Promise.all(streams.map((name) => read(name, { index: `${position}` }))),
    loadRouting(layers, positionsOf(frame), now.recipe, own, unedited),
  ]);
  const rows = new Map(panels);
  for (const { kind, panels: [panel] } of plates) {
    const drawn = panel && rows.get(panel.part.name)!;
    if (kind === "shelf" && baseline) {
      rows.set(panel.part.name, changedByExpert(drawn, routing!.routes.get(position)!));
    }
    // A score of −∞ is no fault: that expert is switched off.
    if (kind === "router") {
      const finite = (drawn.own ?? drawn.values).every((score) => score < Infinity);
      rows.set(panel.part.name, { ...drawn, finite });
    }
  }
  const words = bars.top.map(({ text }) => emsOf(visibleText(text)));
  const top = bars.top.slice(0, evenCount(words, frame.room ?? Infinity));
  return { rows, stream: new Map(stream), routing, ...bars, top, caveat: caveatOn(now) };
}
