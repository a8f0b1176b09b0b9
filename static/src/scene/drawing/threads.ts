/** Which attention threads are drawn, and the arc of each. */

import { MathUtils, type Vector3 } from "three";
import type { Tensor } from "../../api/npy.ts";
import { formatValue } from "../../text/numbers.ts";
import { chooseColumns, CUT_OFF, spaceColumns } from "../plan/columns.ts";
import { RISE } from "../plan/layout.ts";
import { type Live, type Paint, point } from "./shapes.ts";
import { type Looks, type Options, quoted } from "./subject.ts";

const { lerp } = MathUtils;

export interface Thread {
  head: number;
  query: number;
  key: number;
  attention: number;
  /** The attention, or the length of what the thread carries. */
  size: number;
  /** `size` as a share of that of a thread of full thickness. */
  weight: number;
}

/** In pixels. */
export const threadWidth = (weight: number) => 0.6 + 5.4 * weight;

/** The first token has nowhere else to look, so its own thread does not count as parked. */
export const isParked = ({ query, key }: Thread) => key === 0 && query > 0;

type Weighing = Pick<Looks, "attention" | "carried">;

const sizesOf = ({ attention, carried }: Weighing) =>
  attention.values.map((weight, at) => weight * (carried?.values[at] ?? 1));

/** The size of a thread of full thickness: the most that one head's threads come to together. */
export function fullSize(looks: Weighing): number {
  if (!looks.carried) return 1;
  const [[heads, keys], sizes] = [looks.attention.shape, sizesOf(looks)];
  const total = (head: number) =>
    sizes.subarray(head * keys, (head + 1) * keys).reduce((sum, size) => sum + size);
  return Math.max(...Array.from({ length: heads }, (_, head) => total(head))) || 1;
}

/** The columns that hold a token and its strongest sources. */
export function windowOn(looks: Weighing, position: number, head: number, capacity: number) {
  const [{ shape }, full] = [looks.attention, fullSize(looks)];
  const values = sizesOf(looks).map((size) => size / full);
  return spaceColumns(chooseColumns({ shape, values }, position, head, capacity), shape[1]);
}

/**
 * As if another token were followed, from what is already here. Where there are gaps, its sources
 * may lie in them: `everyLook`, the selected head's whole pattern, then gives it its own columns.
 */
export function lookingFrom(looks: Looks, position: number, everyLook: Tensor | null): Looks {
  const { columns, head, pattern, attention: { shape } } = looks;
  const [[heads, keys], count] = [shape, columns.length];
  const row = columns.findIndex((column) => column.position === position);
  if (position === looks.position || position >= keys || (row < 0 && !everyLook)) return looks;
  const values = new Float32Array(heads * keys);
  for (let other = 0; other < heads && row >= 0; other++) {
    columns.forEach(({ position: key }, column) => {
      values[other * keys + key] = pattern.values[(other * count + row) * count + column];
    });
  }
  const moved = { ...looks, position, attention: { shape, values } };
  if (!everyLook) return moved;
  values.set(everyLook.values.subarray(position * keys, (position + 1) * keys), head * keys);
  const alone = { ...pattern, values: new Float32Array(pattern.values.length) };
  return { ...moved, ...windowOn(moved, position, head, count), pattern: alone };
}

/** The followed token's threads in every head, and the other tokens' in the selected head. */
export function threadsOf(looks: Looks, firstToken: Options["firstToken"]): Thread[] {
  const { attention, pattern, carried, columns, position, head } = looks;
  const [[heads, keys], count, full] = [attention.shape, columns.length, fullSize(looks)];
  function thread(head: number, query: number, key: number, attention: number): Thread {
    const size = attention * (carried?.values[head * keys + key] ?? 1);
    return { head, query, key, attention, size, weight: Math.min(size / full, 1) };
  }
  const followed = Array.from(
    { length: heads },
    (_, head) =>
      columns.map(({ position: key }) =>
        thread(head, position, key, attention.values[head * keys + key])
      ),
  );
  const others = columns.map(({ position: query }, row) =>
    query === position
      ? []
      : columns.map(({ position: key }, column) =>
        thread(head, query, key, pattern.values[(head * count + row) * count + column])
      )
  );
  return [...others, ...followed].flat().filter((thread) =>
    thread.weight >= CUT_OFF && !(firstToken === "hidden" && isParked(thread))
  );
}

/** Weighted by what they carry, parked threads are as thin as they deserve, and need no thinning. */
export function styleOf(thread: Thread, looks: Looks, firstToken: Options["firstToken"]) {
  const { position, head, carried } = looks;
  const thin = firstToken === "thin" && !carried &&
    (isParked(thread) || (thread.query === 0 && position > 0));
  const width = threadWidth(thread.weight);
  const faded = (share: number): Paint => [thread.head, "stage", share];
  if (thread.query !== position) {
    return { width: thin ? 0.6 : width * 0.45, paint: faded(thin ? 0.8 : 0.64) };
  }
  if (thread.head === head) return { width: thin ? 1.2 : width, paint: head, cased: !thin };
  return {
    width: thin ? 0.8 : width,
    paint: faded(thin ? 0.5 : Math.max(0.36 - thread.weight, 0.05)),
  };
}

export const pairOf = ({ query, key }: Thread, looks: Looks) =>
  `${quoted(looks, query)} on ${query === key ? "itself" : quoted(looks, key)}`;

export function threadLive(thread: Thread, looks: Looks, tensor: string): Live {
  const { head, query, key, attention, size } = thread;
  const tip = {
    title: `Head ${head} · ${pairOf(thread, looks)}`,
    reading: { index: `${tensor}[${head}, ${query}, ${key}]`, value: attention },
    note: looks.carried ? `It carries a vector of length ${formatValue(size)}` : undefined,
  };
  return { choice: { head }, tip };
}

/** What the legend says of thickness, and of what is left out. */
export function threadKey(looks: Looks) {
  const figure = (share: number) => `${Number((share * fullSize(looks)).toPrecision(2))}`;
  return {
    title: looks.carried ? "Length carried" : "Attention weight",
    ticks: [0.1, 0.5, 1].map((share) => ({ width: threadWidth(share), text: figure(share) })),
    cut: `Under ${figure(CUT_OFF)}: not drawn`,
  };
}

/** The selected head's strongest thread, and the strongest of another head to the same token. */
export function threadsToLabel(threads: Thread[], { position, head }: Looks): Thread[] {
  const ranked = threads.filter(({ query }) => query === position)
    .sort((a, b) => b.weight - a.weight);
  const own = ranked.filter((thread) => thread.head === head);
  const best = own.find((thread) => !isParked(thread)) ?? own[0];
  if (!best) return [];
  const rival = ranked.find((thread) => thread.key === best.key && thread.head !== head);
  // A later head's arc stands higher, so this order keeps the two leaders from crossing.
  return (rival ? [best, rival] : [best]).sort((a, b) => b.head - a.head);
}

export interface Lane {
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
  const reach = span ? (span / length) ** 0.62 : lane.loop * lerp(0.4, 1, lane.height);
  const lean = lane.foremost ? 0.4 : lerp(0.15, -0.3, lane.height);
  const height = headroom * reach * lerp(0.42, 1, lane.height) / (RISE.y - lean * RISE.z);
  const steps = 14 + Math.round(Math.max(span, height * 4) / 22);
  return Array.from({ length: steps + 1 }, (_, step) => {
    const angle = Math.PI * step / steps;
    const along = span
      ? span * lerp(step / steps, (1 - Math.cos(angle)) / 2, 0.5)
      : -Math.sin(2 * angle) * height * 0.34;
    const lift = Math.sin(angle) * height;
    return point(along, lift, lift * lean).add(from);
  });
}
