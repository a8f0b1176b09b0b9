/** Waiting for a server that is busy or away, and asking again. */

import { computed, signal } from "@preact/signals";
import { delay } from "../basics/waiting.ts";

type Reason = "busy" | "away" | "locked";

/** A failure that passes. `seconds` is how long the server asked to be left alone. */
export class Unavailable extends Error {
  constructor(readonly reason: Reason, readonly seconds = 0) {
    super(`The server is ${reason}.`);
  }
}

/** For the failures of the network alone. They are `TypeError`s, as the page's own mistakes are. */
export function lost(): never {
  throw new Unavailable("away");
}

const FIRST_MS = 400;
const LONGEST_MS = 4000;

/** Never sooner than asked, and spread out, so that a class does not come back all at once. */
export function pauseFor(failures: number, seconds: number, chance = Math.random()): number {
  return Math.max(seconds * 1000, Math.min(FIRST_MS * 2 ** failures, LONGEST_MS)) * (1 + chance);
}

const waiting = signal<ReadonlyMap<symbol, Reason>>(new Map());

/** Why requests are waiting, if any is. */
export const outage = computed((): Reason | null => [...waiting.value.values()].at(-1) ?? null);

/** Counts the times that the server came back. It may have other models by then. */
export const returns = signal(0);

let hurry = Promise.withResolvers<void>();

/** Ends the pause of every request that is waiting. */
export function askNow(): void {
  hurry.resolve();
  hurry = Promise.withResolvers();
}

export async function patiently<T>(attempt: () => Promise<T>, abort?: AbortSignal | null) {
  const key = Symbol();
  try {
    for (let failures = 0;; failures++) {
      try {
        return await attempt();
      } catch (error) {
        abort?.throwIfAborted();
        if (!(error instanceof Unavailable)) throw error;
        waiting.value = new Map(waiting.peek()).set(key, error.reason);
        await Promise.race([delay(pauseFor(failures, error.seconds), abort), hurry.promise]);
      }
    }
  } finally {
    const rest = new Map(waiting.peek());
    const wasAway = rest.has(key) && rest.get(key) !== "busy";
    if (rest.delete(key)) waiting.value = rest;
    if (wasAway && !rest.size && !abort?.aborted) returns.value++;
  }
}
