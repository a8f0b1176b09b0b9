/** Which layers the drawing has, bottom to top, read from the parts that the server describes. */

import { shortName } from "../../api/parts.ts";
import type { ModelDescription, PartDescription } from "../../api/types.ts";

export type Kind = "tokens" | "plate" | "norm" | "slab" | "heads" | "attention" | "pins" | "bars";

/** One tensor's plate. A layer holds up to three, side by side. */
export interface Panel {
  part: PartDescription;
  letter?: string;
  /** Its depth as a share of the layer's. */
  breadth: number;
  /** The one token whose row fills it, for a trace. */
  only?: number;
}

export interface Junction {
  kind: "start" | "read" | "add" | "pass" | "end";
  /** The tensor that the pipe carries from here up, where that changes. */
  stream?: string;
}

export interface Layer {
  key: string;
  kind: Kind;
  title: string;
  /** Every part that it stands for. */
  parts: PartDescription[];
  panels: Panel[];
  /** How many panels would fill its length. */
  slots: number;
  /** It belongs to the opened block. */
  inBlock: boolean;
  group?: "Attention" | "MLP";
  /** For a trace: its values stand back, and it has this much more room above it. */
  dim?: boolean;
  clearance?: number;
  junction?: Junction;
  /** The blocks that a slab stands for, and the one that lies next to the opened block. */
  blocks?: { count: number; nearest: number; side: "earlier" | "later" };
}

/** The parts that the pipe stands for. */
export const isStream = (part: string) => part.startsWith("resid_");

/** How many numbers a part holds for one token. */
export const rowSize = (part: PartDescription) =>
  part.shape.reduce<number>((size, length) => size * (length ?? 1), 1);

export const parametersOf = (parts: PartDescription[]) =>
  parts.reduce((sum, part) => sum + part.parameters, 0);

/** The token whose row fills a panel, or `null` where it has a row for each column. */
export const loneToken = (layer: Layer, { part, only }: Panel, followed: number) =>
  only ?? (layer.kind === "pins" || part.axes.includes("vocabulary") ? followed : null);

/** The heads' mixes have a plate only if they are among the `traced` parts. */
export function layersOf(model: ModelDescription, block: number, traced: string[] = []): Layer[] {
  const own = model.parts.filter((part) => part.block === block || part.block === null);
  const byName = new Map(own.map((part) => [shortName(part.name), part]));
  const named = (...names: string[]) => names.flatMap((name) => byName.get(name) ?? []);
  const under = (prefix: string) => own.filter(({ name }) => shortName(name).startsWith(prefix));

  function layer(kind: Kind, title: string, names: string[], rest: Partial<Layer> = {}): Layer[] {
    const parts = named(...names);
    if (parts.length === 0) return [];
    const widest = Math.max(...parts.map(rowSize));
    const panels = parts.map((part) => ({ part, breadth: rowSize(part) / widest }));
    const inBlock = parts[0].block !== null;
    return [{ key: names[0], kind, title, parts, panels, slots: parts.length, inBlock, ...rest }];
  }

  const lettered = (layers: Layer[], letters: string[]) =>
    layers.map((one) => ({
      ...one,
      panels: one.panels.map((panel, index) => ({ ...panel, letter: letters[index] })),
    }));

  const norm = (title: string, name: string, kind: Junction["kind"]) =>
    layer("norm", title, [`${name}.out`], { parts: under(`${name}.`), junction: { kind } });

  const adds = (stream: string): Junction => ({ kind: "add", stream });

  function slab(side: "earlier" | "later", first: number, last: number): Layer[] {
    if (last < first) return [];
    const inside = (part: PartDescription) =>
      part.block !== null && part.block >= first && part.block <= last;
    const stream = side === "later" ? `blocks.${last}.resid_post` : `blocks.${block}.resid_pre`;
    return [{
      key: side,
      kind: "slab",
      title: first === last ? `Block ${first}` : `Blocks ${first}–${last}`,
      parts: model.parts.filter(inside),
      panels: [],
      slots: 1,
      inBlock: false,
      junction: { kind: "pass", stream },
      blocks: { count: last - first + 1, nearest: side === "later" ? first : last, side },
    }];
  }

  const mixes = named("attn.z", "attn.result").some(({ name }) => traced.includes(name));
  const attention = [
    ...lettered(layer("heads", "Query, key, value", ["attn.q", "attn.k", "attn.v"]), [..."QKV"]),
    ...lettered(
      layer("heads", "Rotary positions", ["attn.rot_q", "attn.rot_k"], { slots: 3 }),
      ["Q′", "K′"],
    ),
    ...layer("attention", "Attention weights", ["attn.pattern"], {
      parts: named("attn.scores", "attn.pattern", ...mixes ? [] : ["attn.z"]),
    }),
    ...mixes ? layer("plate", "Each head’s mix", ["attn.z"]) : [],
    ...layer("plate", "Output projection", ["attn_out"], {
      parts: named("attn.result", "attn_out"),
      junction: adds(`blocks.${block}.resid_mid`),
    }),
  ];

  const inputs = byName.get("mlp.post")!.reads.map(shortName);
  const widening = { parts: under("mlp.").filter(({ name }) => !name.endsWith(".post")) };
  const mlp = [
    ...(inputs.length > 1
      ? lettered(layer("pins", "Gate and up", inputs, widening), ["gate", "up"])
      : layer("plate", "Up projection", inputs, widening)),
    ...layer("pins", inputs.length > 1 ? "MLP units: gate × up" : "MLP units", ["mlp.post"]),
    ...layer("plate", "Down projection", ["mlp_out"], {
      junction: adds(`blocks.${block}.resid_post`),
    }),
  ];

  return [
    ...layer("tokens", "Tokens", ["embed"], { key: "tokens", parts: [], panels: [] }),
    ...layer("plate", "Embedding", ["embed"], { junction: { kind: "start", stream: "embed" } }),
    ...layer("norm", "Position table", ["pos_embed"], { junction: adds("blocks.0.resid_pre") }),
    ...slab("earlier", 0, block - 1),
    ...norm("Norm", "ln1", "read"),
    ...attention.map((one): Layer => ({ ...one, group: "Attention" })),
    ...norm("Norm", "ln2", "read"),
    ...mlp.map((one): Layer => ({ ...one, group: "MLP" })),
    ...slab("later", block + 1, model.spec.blocks - 1),
    ...norm("Final norm", "ln_final", "end"),
    ...layer("norm", "Unembedding", ["logits"]),
    ...layer("bars", "Likeliest tokens", ["probs"]),
  ];
}
