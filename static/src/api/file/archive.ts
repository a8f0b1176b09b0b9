/** Looking things up in a lesson's file. */

import { cached } from "../cache.ts";
import type { Recipe } from "../types.ts";
import { type Contents, type Entry, NotHeld, recipeKey } from "./contents.ts";
import { type Named, stacked } from "./slices.ts";

type Query = Record<string, unknown>;

function keyOf({ path, query }: Entry): string {
  const given = Object.entries(query).filter(([, value]) => (value ?? null) !== null);
  return `${path}?${given.map((pair) => pair.join("=")).sort().join("&")}`;
}

const byKey = <T extends Entry>(entries: T[]) =>
  new Map(entries.map((entry) => [keyOf(entry), entry]));

/** The file has every number's first byte, then every number's second, and so on. */
function interleaved(buffer: ArrayBuffer): ArrayBuffer {
  const [planes, bytes] = [new Uint8Array(buffer), new Uint8Array(buffer.byteLength)];
  for (let plane = 0, from = 0; plane < 4; plane++) {
    for (let to = plane; to < bytes.length; to += 4) bytes[to] = planes[from++];
  }
  return bytes.buffer;
}

export class Archive {
  #answers: Map<string, Contents["answers"][0]>;
  #tensors: Map<string, Contents["tensors"][0]>;

  constructor(readonly contents: Contents) {
    [this.#answers, this.#tensors] = [byKey(contents.answers), byKey(contents.tensors)];
  }

  run(recipe: Recipe) {
    const key = recipeKey(recipe);
    const alike = this.contents.runs.filter((held) => recipeKey(held.recipe) === key);
    return alike.find(({ whole }) => whole) ?? alike.at(0);
  }

  has = (path: string, query: Query = {}) => this.#answers.has(keyOf({ path, query }));

  hasTensor = (path: string, query: Query) => this.#tensors.has(keyOf({ path, query }));

  answer<T>(path: string, query: Query = {}): T {
    const entry = this.#answers.get(keyOf({ path, query }));
    if (!entry) throw new NotHeld();
    if (entry.refusal) throw new Error(entry.refusal);
    return entry.answer as T;
  }

  /** `blocks.*.NAME` stacks every block's. */
  async tensor(path: string, query: Query = {}): Promise<Named> {
    if (path.includes("blocks.*.") && !this.hasTensor(path, query)) {
      const [inBlock, blocks] = [(at: number) => path.replace("*", `${at}`), [] as string[]];
      while (this.hasTensor(inBlock(blocks.length), query)) blocks.push(inBlock(blocks.length));
      if (!blocks.length) throw new NotHeld();
      return stacked(await Promise.all(blocks.map((block) => this.tensor(block, query))));
    }
    const entry = this.#tensors.get(keyOf({ path, query }));
    if (!entry) throw new NotHeld();
    const { axes, shape, blob } = entry;
    const bytes = await cached(blob, () => this.contents.unpack(blob).then(interleaved));
    return { axes, shape, values: new Float32Array(bytes) };
  }
}
