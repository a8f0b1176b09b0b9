/** Asynchronous data, derived from signals. */

import { computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import { Outdated } from "../api/runs.ts";
import { describeFault, explain } from "./faults.ts";

const failures = signal<ReadonlyMap<symbol, string>>(new Map());
const attempt = signal(0);

/** Why loads have failed, each cause once. */
export const problems = computed(() => [...new Set(failures.value.values())]);

/** Load every watched resource again. */
export function retry(): void {
  failures.value = new Map();
  attempt.value++;
}

function report(key: symbol, message: string | null): void {
  const next = new Map(failures.peek());
  if (message !== null) next.set(key, message);
  else if (!next.delete(key)) return;
  failures.value = next;
}

const messageOf = (error: Error) => (error instanceof Outdated ? null : explain(error));

const ACTION = Symbol();

/** Do something once, listing its failure in `problems` until the next action or retry. */
export function perform(action: () => Promise<unknown>): void {
  report(ACTION, null);
  action().catch((error: Error) => report(ACTION, messageOf(error)));
}

/** Lists what is thrown outside any panel's rendering: in a handler, a timer or a signal's effect. */
export function listUncaught(): void {
  function list(error: unknown) {
    // The browser's own notices come with no error, and an abort is the page's own wish.
    if (error instanceof Error && error.name !== "AbortError") report(ACTION, describeFault(error));
  }
  addEventListener("error", ({ error }) => list(error));
  addEventListener("unhandledrejection", ({ reason }) => list(reason));
}

/**
 * A signal holding what `load` last resolved to, or `null` before that.
 *
 * While something watches it, `load` runs again whenever a signal that it read before its first
 * `await` changes. The old value stays until the new one arrives, and a superseded load is
 * aborted. A failure keeps the old value and is listed in `problems`. `load` returns `null` in
 * place of a promise when there is nothing to show.
 */
export function resource<T>(
  load: (abort: AbortSignal) => Promise<T> | null,
): ReadonlySignal<T | null> {
  const key = Symbol();
  let stop = () => {};

  const start = () => {
    attempt.value;
    report(key, null);
    const controller = new AbortController();
    const fail = (error: Error) => controller.signal.aborted || report(key, messageOf(error));
    try {
      (load(controller.signal) ?? Promise.resolve(null))
        .then((value) => controller.signal.aborted || (result.value = value), fail);
    } catch (error) {
      fail(error as Error); // Thrown on, it would end the effect for good.
    }
    return () => controller.abort();
  };

  const result = signal<T | null>(null, {
    watched: () => void (stop = untracked(() => effect(start))),
    unwatched: () => {
      stop();
      report(key, null);
    },
  });
  return result;
}
