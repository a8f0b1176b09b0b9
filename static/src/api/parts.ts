/** How parts are named, and which tokens their axes run over. */

import type { ModelDescription, PartDescription, RunSummary, Token } from "./types.ts";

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

/** The part of that short name in this block, or outside the blocks. The logits are in no stack. */
export function findPart({ parts }: ModelDescription, stack: Stack, block: number, name: string) {
  return parts.find((part) =>
    (part.stack ?? stack) === stack && (part.block ?? block) === block &&
    shortName(part.name) === name
  );
}

/** The tokens along a part's `token`, `key` or `source` axis. */
export function tokensOn(run: RunSummary, part: PartDescription, axis: string): Token[] {
  return axis === "source" || part.on_source ? run.source : run.tokens;
}

/** Where the keys that a query sees start and stop, out of this many. */
export function seenKeys(mask: Mask, query: number, keys: number): [start: number, stop: number] {
  return mask ? [Math.max(0, query + 1 - (mask.window ?? Infinity)), query + 1] : [0, keys];
}
