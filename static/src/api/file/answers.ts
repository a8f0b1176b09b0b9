/** The REST API, answered from a lesson's file: by looking up and slicing, and never computing. */

import type { Slice } from "../client.ts";
import { npyFile } from "../npy.ts";
import type { Candidate, Recipe, RunSummary, Schemas } from "../types.ts";
import type { Archive } from "./archive.ts";
import { NotHeld, recipeKey } from "./contents.ts";
import { excerpt, type Named } from "./slices.ts";

type Query = Record<string, string>;

const numbers = (text?: string) => text?.split(",").map(Number);

const sliceOf = ({ index, positions, sources, fit }: Query): Slice => ({
  index,
  positions: numbers(positions),
  sources: numbers(sources),
  fit: numbers(fit),
});

function nested({ shape: [rows, ...rest], values }: Omit<Named, "axes">): unknown {
  if (rows === undefined) return values[0];
  const size = values.length / rows;
  return Array.from(
    { length: rows },
    (_, at) => nested({ shape: rest, values: values.subarray(at * size, (at + 1) * size) }),
  );
}

function tensorBody(whole: Named, name: string, query: Query) {
  const { axes, ...tensor } = excerpt(whole, sliceOf(query));
  if (query.format === "npy") return npyFile(tensor);
  return { name, shape: tensor.shape, axes, values: nested(tensor) };
}

/** Of some tensors, the file has only the slices that the panels ask for. */
async function sliceAt(held: Archive, path: string, name: string, query: Query) {
  const { index, ...rest } = query;
  return index && held.hasTensor(path, { index })
    ? tensorBody(await held.tensor(path, { index }), name, rest)
    : tensorBody(await held.tensor(path), name, query);
}

const eventStream = (events: [string, unknown][]) =>
  new Blob(events.map(([event, data]) => `event: ${event}\ndata: ${JSON.stringify(data)}\n\n`));

async function aboutRun(held: Archive, run: RunSummary, route: string, query: Query) {
  const [path, { length }] = [`runs/${run.id}`, run.tokens];
  const { stack, token, toward, against, temperature, top_k, top_p } = query;
  const tokens = stack === "encoder" ? run.source.length : length;
  const [position, count] = [(Number(query.position ?? -1) + tokens) % tokens, Number(query.count)];
  const lens = (position: number) => held.answer<Candidate[][]>(`${path}/lens`, { position });
  const [kind, name, detail] = route.split("/");
  const sublayer = (own: string) => /^\d+$/.test(name) ? `blocks.${name}.${own}` : name;

  if (kind === "tensors") return await sliceAt(held, `${path}/${route}`, name, query);
  if (kind === "carried") {
    return tensorBody(await held.tensor(`${path}/carried/${sublayer("attn")}`), kind, query);
  }
  if (kind === "attribution") {
    const goal = { position, toward, against };
    if (!name) return held.answer(`${path}/attribution`, goal);
    const where = `${path}/attribution/${sublayer(detail === "units" ? "mlp" : "attn")}/${detail}`;
    return tensorBody(await held.tensor(where, goal), detail, query);
  }
  if (kind === "top" || kind === "prediction") {
    if (query.search) throw new NotHeld("Searching the vocabulary");
    const asked = { position, temperature: temperature ?? 1, top_k, top_p: top_p ?? 1 };
    const prediction = held.answer<Schemas["Prediction"]>(`${path}/prediction`, asked);
    const top = prediction.top.slice(0, count || undefined);
    return kind === "top"
      ? top.map(({ rank: _, ...candidate }) => candidate)
      : { ...prediction, top };
  }
  if (route === "lens/table") {
    const start = Number(query.start);
    const columns = run.tokens.slice(start, start + count).map((_, at) => lens(start + at));
    return columns[0].map((_, block) => columns.map((column) => column[block][0]));
  }
  if (route === "lens") return lens(position);
  if (route === "lens/rank") return held.answer(`${path}/${route}`, { position, token });
  if (route === "depth") {
    return held.answer(`${path}/depth`, { position, stack: stack === "encoder" ? stack : null });
  }
  return held.answer(`${path}/${route}`, query);
}

async function aboutModel(held: Archive, path: string, [kind, name]: string[], query: Query) {
  const count = Number(query.count) || undefined;
  if (kind === "weights") return await sliceAt(held, path, name, query);
  if (kind === "neighbours") return held.answer<unknown[]>(path).slice(0, count);
  if (kind !== "units") return held.answer(path);
  const { raised, lowered } = held.answer<Schemas["Promoted"]>(path);
  return { raised: raised.slice(0, count), lowered: lowered.slice(0, count) };
}

function curve(held: Archive, path: string, reach: number): Schemas["Curve"] {
  const wide = held.contents.answers
    .find((entry) => entry.path === path && Number(entry.query.reach) >= reach);
  if (!wide) throw new NotHeld();
  const { x, y } = wide.answer as Schemas["Curve"];
  const within = (_: number, at: number) => Math.abs(x[at]) <= reach;
  return { x: x.filter(within), y: y.filter(within) };
}

async function bodyOf(held: Archive, address: string, posted: unknown): Promise<unknown> {
  const [route, search] = address.replace("/api/", "").split("?");
  const query = Object.fromEntries(new URLSearchParams(search));
  const [top, id, ...rest] = route.split("/").map(decodeURIComponent);
  const path = decodeURIComponent(route);
  if (query.format === "csv") throw new NotHeld("Making a table");
  if (top === "design") return held.answer(`models/${address.replace("/api/", "")}`);
  if (top === "activations") return curve(held, path, Number(query.reach));
  if (top === "generate") {
    const ids = held.answer<number[]>(path, { model: (posted as Recipe).model });
    return eventStream([...ids.map((id): [string, object] => ["token", { id }]), ["stop", {}]]);
  }
  if (top === "sweeps") {
    const key = recipeKey(posted as object);
    const own = held.contents.answers.find((each) =>
      each.path === top && recipeKey(each.query) === key
    );
    if (!own) throw new NotHeld("A new sweep");
    return eventStream([["sweep", own.answer]]);
  }
  if (top === "models" && id) return await aboutModel(held, path, rest, query);
  if (top !== "runs") return held.answer(path);
  const { run } =
    (id ? held.contents.runs.find(({ run }) => run.id === id) : held.run(posted as Recipe)) ?? {};
  if (!run) throw new NotHeld("A new run");
  if (!id) return eventStream([["run", run]]);
  if (!posted) return await aboutRun(held, run, rest.join("/"), query);
  const slices = (posted as (Slice & { name: string })[])
    .map(async (slice) => npyFile(excerpt(await held.tensor(`${path}/${slice.name}`), slice)));
  return new Blob(await Promise.all(slices));
}

/** In `fetch`'s place. */
export async function answerFrom(held: Archive, address: string, { body }: RequestInit) {
  const answer = await bodyOf(held, address, body && JSON.parse(body as string));
  return answer instanceof Blob ? new Response(answer) : Response.json(answer);
}
