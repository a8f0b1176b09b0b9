import { effect, signal } from "@preact/signals";
import { deepEqual, equal } from "node:assert/strict";
import { problems, resource } from "./resource.ts";

function watched() {
  const key = signal(0);
  const loads: (PromiseWithResolvers<string> & { abort: AbortSignal })[] = [];
  const value = resource((abort) => {
    loads[key.value] = { ...Promise.withResolvers<string>(), abort };
    return loads[key.value].promise;
  });
  return { key, loads, value, stop: effect(() => void value.value) };
}

Deno.test("the old value stays, and a superseded answer never lands", async () => {
  const { key, loads, value, stop } = watched();
  await loads[0].resolve("first");
  key.value = 1;
  key.value = 2;
  equal(value.value, "first");
  await loads[2].resolve("third");
  await loads[1].resolve("second");
  deepEqual([value.value, loads[1].abort.aborted], ["third", true]);
  stop();
  key.value = 3;
  equal(loads.length, 3);
});

Deno.test("a failure is listed until the next load", async () => {
  const { key, loads, stop } = watched();
  await loads[0].reject(new Error("The prompt is empty."));
  deepEqual(problems.value, ["The prompt is empty."]);
  key.value = 1;
  deepEqual(problems.value, []);
  stop();
});
