/** Makes layers out of the parts of one tower, and of one block in it. */

import { blockName, shortName, type Stack } from "../../../model/parts.ts";
import type { ModelDescription } from "../../../api/types.ts";
import { type Kind, type Layer, rowSize } from "./layers.ts";

/** Up to this width, and these many MLP units and words, every number can be printed. */
const PRINTABLE = { width: 8, others: 32 };

/** `block` is `null` for a tower that has none opened. */
export function shelfOf(model: ModelDescription, stack: Stack, block: number | null) {
  // The logits are in no stack, and stand on the decoder.
  const tower = model.parts.filter((part) => (part.stack === "encoder") === (stack === "encoder"));
  const own = tower.filter((part) => part.block === block || part.block === null);
  const byName = new Map(own.map((part) => [shortName(part.name), part]));
  const named = (...names: string[]) => names.flatMap((name) => byName.get(name) ?? []);
  const under = (...prefixes: string[]) =>
    own.filter(({ name }) => prefixes.some((prefix) => shortName(name).startsWith(prefix)));
  const { width, units, vocabulary } = model.spec;
  const printed = width <= PRINTABLE.width && Math.max(units, vocabulary) <= PRINTABLE.others;

  /** None, where the model lacks those parts. */
  function layer(kind: Kind, title: string, names: string[], rest: Partial<Layer> = {}): Layer[] {
    const parts = named(...names);
    if (parts.length === 0) return [];
    const widest = Math.max(...parts.map(rowSize));
    const panels = parts.map((part) => ({ part, breadth: rowSize(part) / widest }));
    const place = { slots: parts.length, inBlock: parts[0].block !== null, stack };
    return [{ key: names[0], kind, title, parts, panels, printed, ...place, ...rest }];
  }

  function slab(side: NonNullable<Layer["blocks"]>["side"], first: number, last: number): Layer[] {
    if (last < first) return [];
    const stream = side === "earlier"
      ? `${blockName(stack, last + 1)}.resid_pre`
      : `${blockName(stack, last)}.resid_post`;
    const nearest = side === "earlier" ? last : first;
    return [{
      key: side,
      kind: "slab",
      title: first === last ? `Block ${first}` : `Blocks ${first}–${last}`,
      parts: tower.filter(({ block }) => block !== null && block >= first && block <= last),
      panels: [],
      slots: 1,
      inBlock: false,
      stack,
      junction: { kind: "pass", stream },
      blocks: { count: last - first + 1, nearest, side },
    }];
  }

  return { spec: model.spec, stack, tower, printed, named, under, layer, slab };
}

export type Shelf = ReturnType<typeof shelfOf>;

export const lettered = (layers: Layer[], letters: string[]) =>
  layers.map((one) => ({
    ...one,
    panels: one.panels.map((panel, index) => ({ ...panel, letter: letters[index] })),
  }));
