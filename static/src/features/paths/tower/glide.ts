/** A layout on its way to the next, so that nothing jumps as measurements arrive. */

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Layout } from "./layout.ts";

const GLIDE_MS = 380;
const MOVING = ["x", "y", "from", "to", "start", "lane", "arrival", "base", "top", "thickness"];

export const holdsStill = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** What is in both moves. What is new stands in its place from the start. */
export function between(from: Layout, to: Layout, share: number): Layout {
  function mixed<T extends { key: string }>(old: T[], items: T[], more: string[] = []): T[] {
    const before = new Map(old.map((item) => [item.key, item]));
    return items.map((item) => {
      const was = before.get(item.key) ?? item;
      const fields = [...MOVING, ...more].filter((field) => field in item) as (keyof T)[];
      const moved = fields.map((
        field,
      ) => [field, +was[field] + (+item[field] - +was[field]) * share]);
      return { ...item, ...Object.fromEntries(moved) };
    });
  }
  return {
    width: to.width,
    height: from.height + (to.height - from.height) * share,
    columns: mixed(from.columns, to.columns, ["width"]),
    plates: mixed(from.plates, to.plates),
    towers: mixed(from.towers, to.towers),
    strands: mixed(from.strands, to.strands, ["width"]),
    beads: mixed(from.beads, to.beads, ["size"]),
    labels: mixed(from.labels, to.labels),
  };
}

/** A change of `frame`, such as the stage's size or the model, is made at once. */
export function useGlide(end: Layout, frame: string): Layout {
  const share = useSignal(1);
  const glide = useRef({ from: end, drawn: end, end, frame, started: true }).current;
  if (glide.end !== end) {
    const from = glide.frame === frame && !holdsStill() ? glide.drawn : end;
    Object.assign(glide, { from, end, frame, started: from === end });
  }
  useLayoutEffect(() => {
    if (glide.started) return void (share.value = 1);
    const start = performance.now();
    let request = requestAnimationFrame(function step() {
      glide.started = true;
      share.value = Math.min(1, (performance.now() - start) / GLIDE_MS);
      if (share.peek() < 1) request = requestAnimationFrame(step);
    });
    share.value = 0;
    return () => cancelAnimationFrame(request);
  }, [end]);
  const eased = 1 - (1 - share.value) ** 3;
  const still = glide.from === end || glide.started && eased === 1;
  return glide.drawn = still ? end : between(glide.from, end, glide.started ? eased : 0);
}
