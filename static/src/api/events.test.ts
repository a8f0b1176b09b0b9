import { deepEqual } from "node:assert/strict";
import { readEvents } from "./events.ts";

Deno.test("events survive being cut at every byte", async () => {
  const text = 'event: block\ndata: {"block":0}\n\n: ping\n\nevent: run\ndata: "今\u2028"\n\n';
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => Uint8Array.of(byte));
  deepEqual(await Array.fromAsync(readEvents(ReadableStream.from(bytes))), [
    { event: "block", data: { block: 0 } },
    { event: "run", data: "今\u2028" },
  ]);
});
