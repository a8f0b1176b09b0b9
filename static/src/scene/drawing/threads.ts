/** Which attention threads are drawn, and the arc of each. */

import { MathUtils, type Vector3 } from "three";
import { CUT_OFF } from "../plan/columns.ts";
import { RISE } from "../plan/layout.ts";
import { point } from "./shapes.ts";
import type { Options, Recording } from "./subject.ts";

const { lerp } = MathUtils;

export interface Thread {
  head: number;
  query: number;
  key: number;
  weight: number;
}

/** In pixels. */
export const threadWidth = (weight: number) => 0.6 + 5.4 * weight;

/** The first token has nowhere else to look, so its own thread does not count as parked. */
export const isParked = ({ query, key }: Thread) => key === 0 && query > 0;

/** The followed token's threads in every head, and the other tokens' in the selected head. */
export function threadsOf(recording: Recording, firstToken: Options["firstToken"]): Thread[] {
  const { attention, pattern, columns, position, head } = recording;
  const [heads, tokens] = attention.shape;
  const followed = Array.from({ length: heads }, (_, head) =>
    columns.map(({ position: key }) => (
      { head, query: position, key, weight: attention.values[head * tokens + key] }
    )));
  const others = columns.map(({ position: query }, row) =>
    query === position ? [] : columns.map(({ position: key }, column) => (
      { head, query, key, weight: pattern.values[row * columns.length + column] }
    ))
  );
  return [...others, ...followed].flat().filter((thread) =>
    thread.weight >= CUT_OFF && !(firstToken === "hidden" && isParked(thread))
  );
}

/** The selected head's strongest thread, and the strongest of another head to the same token. */
export function threadsToLabel(threads: Thread[], { position, head }: Recording): Thread[] {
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
