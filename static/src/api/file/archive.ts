/** The REST API, answered from a lesson's file: by looking up and slicing, and never computing. */

import { NotHeld } from "../abilities.ts";
import { cached } from "../cache.ts";
import { npyFile } from "../npy.ts";
import type { Contents, Entry, Query, Rule } from "./contents.ts";
import { excerpt, holdsSlice, type Named, nested, stacked } from "./slices.ts";

/** A recipe's defaults, which one side may spell and the other leave out. */
const POSTED: Rule = {
  defaults: { chat: false, positions: true, index: "", edits: [] },
  cut: null,
  at_least: null,
};

const SLICE = ["index", "positions", "sources", "fit", "format"];

/** The same text for the same query or body, less the parameters that are `free`. */
function canonical(query: Query, { defaults }: Rule, free: (string | null)[]): string {
  const text = (value: unknown) => typeof value === "object" ? JSON.stringify(value) : `${value}`;
  const said = ([name, value]: [string, unknown]) =>
    value != null && !free.includes(name) && text(value) !== text(defaults[name]);
  return JSON.stringify(query, (_, value) => {
    if (value?.constructor === Object) {
      return Object.fromEntries(
        Object.entries(value).filter(said).sort(([a], [b]) => a < b ? -1 : 1),
      );
    }
    // An address spells every number, but in a body a token's id is not that token's text.
    return defaults === POSTED.defaults ? value : `${value}`;
  });
}

/** For the entries of one path. What is cut or sliced afterwards plays no part in finding them. */
function finder(entries: Entry[], rule: Rule) {
  const free = [rule.at_least, ...rule.cut === null ? [] : ["start", "count"]];
  if (entries.some(({ tensor }) => tensor)) free.push(...SLICE);
  const byQuery = Map.groupBy(entries, ({ query }) => canonical(query, rule, free));
  return (query: Query) => byQuery.get(canonical(query, rule, free)) ?? [];
}

/** The lists at this depth, from `start` to `stop`. */
function cut(answer: unknown, depth: number, start: number, stop: number): unknown {
  if (!depth) return Array.isArray(answer) ? answer.slice(start, stop) : answer;
  const within = (each: unknown) => cut(each, depth - 1, start, stop);
  if (Array.isArray(answer)) return answer.map(within);
  return Object.fromEntries(Object.entries(answer!).map(([name, each]) => [name, within(each)]));
}

/** The file has every number's first byte, then every number's second, and so on. */
function interleaved(buffer: ArrayBuffer): ArrayBuffer {
  const [planes, bytes] = [new Uint8Array(buffer), new Uint8Array(buffer.byteLength)];
  for (let plane = 0, from = 0; plane < 4; plane++) {
    for (let to = plane; to < bytes.length; to += 4) bytes[to] = planes[from++];
  }
  return bytes.buffer;
}

export class Archive {
  #byPath: Map<string, Entry[]>;
  /** Made when a path is first asked for. */
  #finders = new Map<string, (query: Query) => Entry[]>();

  constructor(readonly contents: Contents) {
    this.#byPath = Map.groupBy(contents.entries, ({ path }) => path);
  }

  has = (path: string, query: Query = {}) => this.#find(path, query).length > 0;

  /** In `fetch`'s place. */
  send = async (address: string, { body }: RequestInit): Promise<Response> => {
    const [encoded, search] = address.replace("/api/", "").split("?");
    const path = decodeURIComponent(encoded);
    const query = Object.fromEntries(new URLSearchParams(search));
    const asked = body ? JSON.parse(body as string) : query;
    const answer = Array.isArray(asked)
      ? new Blob(
        await Promise.all(
          asked.map(({ name, ...slice }) =>
            this.#tensor(`${path}/${name}`, { ...query, ...slice }).then(npyFile)
          ),
        ),
      )
      : await this.#answer(path, asked);
    return answer instanceof Blob ? new Response(answer) : Response.json(answer);
  };

  #ruleOf = ({ route }: Entry) => this.contents.rules[route] ?? POSTED;

  /** The entries that answer this query, or a larger one of its kind. */
  #find(path: string, query: Query): Entry[] {
    const entries = this.#byPath.get(path);
    if (!entries) return [];
    if (!this.#finders.has(path)) {
      this.#finders.set(path, finder(entries, this.#ruleOf(entries[0])));
    }
    return this.#finders.get(path)!(query);
  }

  async #answer(path: string, asked: Query): Promise<unknown> {
    const found = this.#find(path, asked);
    if (!found.length || found[0].tensor) {
      const { axes, name, ...tensor } = await this.#tensor(path, asked);
      if (asked.format === "npy") return npyFile(tensor);
      return { name, shape: tensor.shape, axes, values: nested(tensor) };
    }
    const { defaults, cut: depth, at_least } = this.#ruleOf(found[0]);
    const given = (name: string) => Number(asked[name] ?? defaults[name] ?? 0);
    const entry = found.find(({ query }) =>
      !at_least || Number(query[at_least]) >= given(at_least)
    );
    if (!entry) throw new NotHeld();
    const { answer, event, refusal } = entry;
    if (refusal) throw new Error(refusal);
    if (event) return new Blob([`event: ${event}\ndata: ${JSON.stringify(answer)}\n\n`]);
    const start = given("start");
    return depth === null ? answer : cut(answer, depth, start, start + given("count"));
  }

  /** `blocks.*.NAME` stacks every block's. */
  async #tensor(path: string, asked: Query): Promise<Named & { name: string }> {
    const found = this.#find(path, asked);
    const inBlock = (at: number) => path.replace("blocks.*.", `blocks.${at}.`);
    if (path.includes("*") && this.has(inBlock(0))) {
      const blocks = [];
      while (this.has(inBlock(blocks.length))) {
        blocks.push(this.#tensor(inBlock(blocks.length), {}));
      }
      return {
        ...excerpt(stacked(await Promise.all(blocks)), asked),
        name: path.split("/").at(-1)!,
      };
    }
    const { tensor } = found.find(({ tensor }) => tensor && holdsSlice(tensor, asked)) ?? {};
    if (!tensor || asked.format === "csv") throw new NotHeld(found[0]?.tensor?.only?.others);
    const { blob, name } = tensor;
    const bytes = await cached(blob, () => this.contents.unpack(blob).then(interleaved));
    return { ...excerpt({ ...tensor, values: new Float32Array(bytes) }, asked), name };
  }
}
