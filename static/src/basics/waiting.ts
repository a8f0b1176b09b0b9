/** Promises that an abort rejects. */

import { effect } from "@preact/signals";

export function delay(milliseconds: number, abort?: AbortSignal | null): Promise<void> {
  return new Promise((resolve, reject) => {
    abort?.throwIfAborted();
    setTimeout(resolve, milliseconds);
    abort?.addEventListener("abort", () => reject(abort.reason), { once: true });
  });
}

/** Resolves once a condition on signals holds. */
export function until(holds: () => boolean, abort?: AbortSignal | null): Promise<void> {
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  abort?.addEventListener("abort", () => reject(abort.reason), { once: true });
  return promise.finally(effect(() => void (holds() && resolve())));
}
