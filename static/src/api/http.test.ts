import { deepEqual, equal, ok, rejects } from "node:assert/strict";
import { events, json } from "./http.ts";
import { outage, pauseFor } from "./patience.ts";

/** Answers each request in turn, with no pause between tries. Gives the outages that were shown. */
async function against(answers: (Response | Error)[], ask: () => Promise<unknown>) {
  const real = { fetch, setTimeout };
  const shown: unknown[] = [];
  const stop = outage.subscribe((reason) => shown.push(reason));
  Object.assign(globalThis, {
    fetch() {
      const answer = answers.shift();
      return answer instanceof Response ? Promise.resolve(answer) : Promise.reject(answer);
    },
    setTimeout: queueMicrotask,
  });
  try {
    await ask();
  } finally {
    Object.assign(globalThis, real);
    stop();
  }
  equal(answers.length, 0);
  return shown;
}

const status = (status: number) => new Response("<html>", { status });

Deno.test("a pause is never shorter than the server asked, and is spread by chance", () => {
  deepEqual([pauseFor(0, 7, 0), pauseFor(0, 7, 0.5)], [7000, 10500]);
  ok(pauseFor(1, 0, 0) > pauseFor(0, 0, 0));
  equal(pauseFor(5000, 0, 0), pauseFor(50, 0, 0));
});

Deno.test("a busy or absent server is asked again, under a notice that then goes", async () => {
  const answers = [status(503), status(502), status(504), new TypeError(), Response.json(7)];
  const shown = await against(answers, async () => equal(await json("/"), 7));
  deepEqual(shown, [null, "busy", "away", null]);
});

Deno.test("a refusal or a fault is reported, and not tried again", async () => {
  await against(
    [Response.json({ detail: "No." }, { status: 403 })],
    () => rejects(json("/"), /No\./),
  );
  await against([status(413)], () => rejects(json("/"), /refused the request \(413\)/));
  await against([status(500)], () => rejects(json("/"), /failed \(500\)/));
});

Deno.test("a mistake in reading a stream is not taken for a lost server", async () => {
  const shown = await against(
    [new Response("event: row\ndata: {\n\n")],
    () => rejects(events("/", {}, ({ event }) => event === "end", () => {}), SyntaxError),
  );
  deepEqual(shown, [null]);
});

Deno.test("a stream that is cut starts again, and tells no event twice", async () => {
  const body = (...lines: [string, number][]) =>
    new Response(lines.map(([event, data]) => `event: ${event}\ndata: ${data}\n\n`).join(""));
  const told: unknown[] = [];
  await against(
    [body(["row", 0]), body(["row", 0], ["row", 1], ["end", 9])],
    async () =>
      equal(
        await events("/", {}, ({ event }) => event === "end", ({ data }) => told.push(data)),
        9,
      ),
  );
  deepEqual(told, [0, 1]);
});
