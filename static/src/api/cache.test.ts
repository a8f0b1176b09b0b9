import { deepEqual, equal, rejects } from "node:assert/strict";
import { cached } from "./cache.ts";

/** A server that answers soon, unless the request is aborted first. */
function counting() {
  const asked: string[] = [];
  const ask = (path: string, by: string, abort?: AbortSignal) =>
    cached(path, async () => {
      asked.push(by);
      await new Promise((resolve) => setTimeout(resolve));
      abort?.throwIfAborted();
      return new ArrayBuffer(4);
    }, abort);
  return { asked, ask };
}

Deno.test("those who ask at once share one request", async () => {
  const { asked, ask } = counting();
  const [first, second] = await Promise.all([ask("/shared", "first"), ask("/shared", "second")]);
  equal(first, second);
  deepEqual(asked, ["first"]);
});

Deno.test("the others still get their answer when the first gives up", async () => {
  const [{ asked, ask }, leaving] = [counting(), new AbortController()];
  const first = ask("/left", "first", leaving.signal);
  const others = Promise.all([ask("/left", "second"), ask("/left", "third")]);
  leaving.abort();
  await rejects(first);
  deepEqual((await others).map(({ byteLength }) => byteLength), [4, 4]);
  deepEqual(asked, ["first", "second"]);
});

Deno.test("a failure is not kept", async () => {
  await rejects(cached("/failed", () => Promise.reject(new Error("refused"))));
  equal((await counting().ask("/failed", "again")).byteLength, 4);
});
