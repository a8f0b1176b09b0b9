/** Fetches the block that is likely to be chosen next, so that choosing it asks for nothing. */

import { computed, effect } from "@preact/signals";
import { can } from "../../api/backend.ts";
import { fetchPart } from "../../api/client.ts";
import { delay } from "../../basics/waiting.ts";
import { patternIn } from "../../model/parts.ts";
import { aimedAt } from "../../selection/scene.ts";
import { planOf } from "./plan/sites.ts";
import { loadContents } from "./recording.ts";
import { complete, filled } from "./subject.ts";

/** A pointer that is only crossing a block stays for less. A drawing is on screen by then. */
const DWELL_MS = 70;
const GIVE_UP_MS = 2000;

/** Returns the function that undoes it. */
export function fetchAhead(): () => void {
  const drawn = computed(() => complete.value ? filled.value : null);
  let last = { name: "", block: 0, step: 0 };
  return effect(() => {
    if (!drawn.value || !can("run")) return;
    const { from: { source, place, trace }, frame, wanted } = drawn.value;
    const [run, name] = [source.run!, `${source.run!.id} ${source.stack}`];
    const step = name === last.name ? Math.sign(source.block - last.block) || last.step : 0;
    last = { name, block: source.block, step };

    const aimed = aimedAt.value?.stack === source.stack && aimedAt.value.block;
    const block = aimed === false || aimed === source.block ? source.block + step : aimed;
    // Where tokens are left out, the block itself decides which. A gradient is no small thing.
    const foreseen = !frame.gaps.length && !frame.other?.gaps.length && !trace && !wanted.sloped;
    if (!foreseen || block === source.block || block < 0 || block >= source.blocks) return;

    const [next, controller] = [{ ...source, block }, new AbortController()];
    const { layers } = planOf(source.model, { ...place, block }, null);
    const patterns = [source.cross, true].flatMap((across) => patternIn(next, across) ?? []);
    const index = `:,${source.position},:`;
    // They outlast this effect, since the click that ends it is waiting for them.
    const signal = AbortSignal.timeout(GIVE_UP_MS);
    delay(DWELL_MS, controller.signal).then(() =>
      Promise.all([
        ...patterns.map((part) => fetchPart(run, part, { index }, signal)),
        loadContents(next, layers, frame, wanted, signal),
      ])
    ).catch(() => {}); // Whatever is wrong will be said if that block is chosen.
    return () => controller.abort();
  });
}
