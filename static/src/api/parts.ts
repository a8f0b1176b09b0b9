/** Reading a model's description: how its parts are named, their sizes, and what they see. */

import { sum } from "../arrays.ts";
import type { ModelDescription, PartDescription, RunSummary, Spec, Token } from "./types.ts";

/** `null` in a model with one tower. */
export type Stack = PartDescription["stack"];
export type Mask = PartDescription["mask"];

/** A part's name without its stack and block. */
export const shortName = (name: string) => name.replace(/^((en|de)coder\.)?(blocks\.\d+\.)?/, "");

export const blockName = (stack: Stack, block: number) =>
  `${stack ? `${stack}.` : ""}blocks.${block}`;

export const blockCount = ({ spec }: ModelDescription, stack: Stack) =>
  stack === "encoder" ? spec.encoder_blocks ?? 0 : spec.blocks;

export const hasEncoder = (model: ModelDescription) => blockCount(model, "encoder") > 0;

/** Whether it ends in logits. The packed block does not. */
export const predicts = ({ spec }: ModelDescription) => !spec.bare;

/** The parts of this block, and those outside the blocks. The logits are in no stack. */
export const partsAt = ({ parts }: ModelDescription, stack: Stack, block: number) =>
  parts.filter((part) => (part.stack ?? stack) === stack && (part.block ?? block) === block);

export const findPart = (model: ModelDescription, stack: Stack, block: number, name: string) =>
  partsAt(model, stack, block).find((part) => shortName(part.name) === name);

export const isCross = ({ name }: PartDescription) => /cross/.test(name);

export const parametersOf = (parts: PartDescription[]) => sum(parts.map((part) => part.parameters));

export const blockParameters = ({ counts }: ModelDescription, stack: Stack) =>
  stack === "encoder" ? counts.encoder_block_parameters : counts.block_parameters;

/** How many of a head's channels rotary positions turn. */
export const turnedWidth = (spec: Spec) => spec.rotary_width ?? spec.head_width;

/** The key/value head that a query head reads. */
export const sharedHead = ({ heads, kv_heads }: Spec, head: number) =>
  Math.floor(head / (heads / kv_heads));

/** The tokens along a part's `token`, `key` or `source` axis. */
export function tokensOn(run: RunSummary, part: PartDescription, axis: string): Token[] {
  return axis === "source" || part.on_source ? run.source : run.tokens;
}

/** Where the keys that a query sees start and stop, out of this many. */
export function seenKeys(mask: Mask, query: number, keys: number): [start: number, stop: number] {
  return mask ? [Math.max(0, query + 1 - (mask.window ?? Infinity)), query + 1] : [0, keys];
}

export function isMasked(mask: Mask, query: number, key: number): boolean {
  const [start, stop] = seenKeys(mask, query, Infinity);
  return key < start || key >= stop;
}
