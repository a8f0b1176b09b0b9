/** How an attention thread looks, what it says, and its arc. */

import { CatmullRomCurve3, CubicBezierCurve3, MathUtils, type Vector3 } from "three";
import { formatValue, signed } from "../../../basics/numbers.ts";
import { subscripted } from "../../../model/cells.ts";
import { RISE } from "../plan/layout.ts";
import { signPaint } from "./change.ts";
import { formatFixed, formatRough } from "./figures.ts";
import { type Interactive, type Paint, point, type Stroke } from "./shapes.ts";
import { keysOf, type Looks, type Options, quoted } from "./subject.ts";
import { isParked, isSigned, parkingOf, type Thread } from "./weighing.ts";

const { lerp } = MathUtils;

/** In pixels. */
export const threadWidth = (weight: number) => 0.6 + 5.4 * weight;

/** In any other measure, parked threads are as thin as they deserve. */
export const isThinned = (looks: Looks, firstToken: Options["firstToken"]) =>
  firstToken === "thin" && !!parkingOf(looks) && !looks.carried && !isSigned(looks);

export const inkOf = ({ head, size }: Thread, looks: Looks) =>
  isSigned(looks) && size ? (size < 0 ? "negative" : "positive") : head;

/** With `dim`, they stand back for a trace. */
export function styleOf(
  thread: Thread,
  looks: Looks,
  firstToken: Options["firstToken"],
  dim = false,
): Omit<Stroke, "points"> {
  const { position, head, off } = looks;
  const thin = isThinned(looks, firstToken) &&
    (isParked(thread, looks) || (!!looks.mask && thread.query === 0 && position > 0));
  const width = threadWidth(thread.weight);
  const faded = (share: number): Paint => [
    inkOf(thread, looks),
    "stage",
    dim ? lerp(share, 1, 0.68) : share,
  ];
  const own = thread.query === position;
  if (thread.cut) {
    return { width: Math.max(width, 1.8), paint: faded(0), broken: true, cased: !dim };
  }
  if (off.heads.includes(thread.head) && !isSigned(looks)) {
    return { width: own ? 1.2 : 0.6, paint: ["text-3", "stage", own ? 0.2 : 0.6], broken: true };
  }
  if (!own) return { width: thin ? 0.6 : width * 0.45, paint: faded(thin ? 0.8 : 0.64) };
  if (thread.head === head) return { width: thin ? 1.2 : width, paint: faded(0), cased: !thin };
  return {
    width: thin ? 0.8 : width,
    paint: faded(thin ? 0.5 : Math.max(0.36 - thread.weight, 0.05)),
  };
}

/** A token's tint on the deck, from the followed token's thread to it in the selected head. */
export function tintOf(thread: Thread | undefined, looks: Looks, on: string): Paint {
  if (!thread || looks.off.heads.includes(thread.head)) return on;
  const share = thread.weight && 0.1 + 0.35 * thread.weight;
  return isSigned(looks)
    ? signPaint(Math.sign(thread.size) * share, on, 0)
    : [on, thread.head, share];
}

export const threadTo = (key: number, threads: Thread[], { head, position }: Looks) =>
  threads.find((one) => one.head === head && one.query === position && one.key === key);

export const pairOf = ({ query, key }: Thread, looks: Looks) =>
  `${quoted(looks, query)} on ${
    query === key && !looks.cross ? "itself" : quoted(keysOf(looks), key)
  }`;

export function figureOf({ head, size, cut }: Thread, looks: Looks): string {
  const figure = (size: number) =>
    Math.abs(size) < 0.01 ? formatRough(size) : formatFixed(size, Math.abs(size) < 10 ? 2 : 0);
  if (cut && !size) return "cut";
  if (looks.off.heads.includes(head) && !isSigned(looks)) return "off";
  return isSigned(looks) ? signed(size, figure) : figure(size);
}

function measureOf({ size }: Thread, { carried, effect, before, goal }: Looks) {
  const figure = effect || before ? signed(size, formatValue) : formatValue(size);
  if (effect) return `${before ? "Change in its direct" : "Direct"} effect on ${goal}: ${figure}`;
  if (!carried) return;
  return before ? `Change in length carried: ${figure}` : `It carries a vector of length ${figure}`;
}

export function threadLive(thread: Thread, looks: Looks, name: string): Interactive {
  const { head, query, key, attention, before, cut } = thread;
  const state = cut ? "Cut" : looks.off.heads.includes(head) && "The head is switched off";
  const cell = { name, index: [head, query, key] };
  const tip = {
    title: `Head ${head} · ${pairOf(thread, looks)}`,
    reading: { index: subscripted(cell), value: attention, before },
    note: [state, measureOf(thread, looks)].filter(Boolean).join(". "),
  };

  return { choice: { head, cell, thread: { head, query, key, cut } }, tip };
}

/** The selected head's strongest thread and, if `rivalled`, another head's to the same token. */
export function threadsToLabel(threads: Thread[], looks: Looks, rivalled = true): Thread[] {
  const { position, head } = looks;
  const ranked = threads.filter(({ query }) => query === position)
    .sort((a, b) => b.weight - a.weight);
  const own = ranked.filter((thread) => thread.head === head);
  const best = own.find(({ cut }) => cut) ?? own.find((thread) => !isParked(thread, looks)) ??
    own[0] ??
    (isSigned(looks) ? ranked[0] : undefined);
  if (!best) return [];
  const rival = ranked.find((thread) => thread.key === best.key && thread.head !== best.head);
  // A later head's arc stands higher, so this order keeps the two leaders from crossing.
  return (rival && rivalled ? [best, rival] : [best]).sort((a, b) => b.head - a.head);
}

interface Lane {
  /** From 0 to 1: each head's arcs have their own height, and lean their own way. */
  height: number;
  /** It leans in front of all the others. */
  foremost: boolean;
  /** The share of the headroom that a loop may take. */
  loop: number;
}

/**
 * From the key's post to the query's, or a loop where they are the same. From the home view, one
 * that spans `length` looks `headroom` high at most.
 */
export function arc(from: Vector3, to: Vector3, lane: Lane, headroom: number, length: number) {
  const span = to.x - from.x;
  const reach = span ? Math.abs(span / length) ** 0.62 : lane.loop * lerp(0.4, 1, lane.height);
  const lean = lane.foremost ? 0.4 : lerp(0.15, -0.3, lane.height);
  const height = headroom * reach * lerp(0.42, 1, lane.height) / (RISE.y - lean * RISE.z);
  const steps = 14 + Math.round(Math.max(Math.abs(span), height * 4) / 22);
  return Array.from({ length: steps + 1 }, (_, step) => {
    const angle = Math.PI * step / steps;
    const along = span
      ? span * lerp(step / steps, (1 - Math.cos(angle)) / 2, 0.5)
      : -Math.sin(2 * angle) * height * 0.34;
    const lift = Math.sin(angle) * height;
    return point(along, lift, lift * lean).add(from);
  });
}

/**
 * From a source token's post to the query's, in the other tower. It climbs into the free space over
 * the encoder, and from `gate` on it stays within `headroom` of the query's post.
 */
export function bridge(from: Vector3, to: Vector3, lane: Lane, headroom: number, gate: number) {
  const span = to.x - from.x;
  // It passes in front of the pipe.
  const lean = 20 + (lane.foremost ? 0.2 : lerp(0.12, 0, lane.height)) * headroom;
  const climb = (gate - from.x) * 0.55 + headroom * 0.6;
  const path = new CubicBezierCurve3(
    from,
    point(span * 0.06, climb * lerp(0.5, 1, lane.height), lean).add(from),
    point(-span * 0.22, headroom * lerp(0.35, 0.9, lane.height), lean).add(to),
    to,
  ).getPoints(18 + Math.round(Math.abs(span) / 22));
  const chord = ({ x }: Vector3) => lerp(from.y, to.y, (x - from.x) / span);
  const ceiling = to.y + headroom * lerp(0.72, 1, lane.height);
  const squash = Math.min(
    1,
    ...path.filter((at) => at.x > gate && at.y > ceiling)
      .map((at) => Math.max(ceiling - chord(at), 0) / (at.y - chord(at) || 1)),
  );
  // What is squashed out of it comes back as a hump over the encoder, or it would graze the posts.
  const run = gate + 50 - from.x;
  const hump = (1 - squash) * Math.min(run * 0.3, 60) * lerp(0.55, 1, lane.height);
  return path.map((at) => {
    const along = MathUtils.clamp((at.x - from.x) / run, 0, 1);
    const lift = hump * 6.75 * along * (1 - along) ** 2;
    return point(at.x, lerp(chord(at), at.y, squash) + lift, at.z);
  });
}

/** The same path, in even steps of a dash's length. */
export function inDashes(path: Vector3[]): Vector3[] {
  const curve = new CatmullRomCurve3(path);
  return curve.getSpacedPoints(2 * Math.ceil(curve.getLength() / 10) + 1);
}
