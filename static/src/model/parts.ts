/** Reading a model's description: how its parts are named, their sizes, and what they see. */

import { sum } from "../basics/arrays.ts";
import type { ModelDescription, PartDescription, RunSummary, Token } from "../api/types.ts";

/** `null` in a model with one tower. */
export type Stack = PartDescription["stack"];
export type Mask = PartDescription["mask"];

/** A part's name without its stack and block. */
export const shortName = (name: string) => name.replace(/^((en|de)coder\.)?(blocks\.\d+\.)?/, "");

export const blockName = (stack: Stack, block: number | "*") =>
  `${stack ? `${stack}.` : ""}blocks.${block}`;

/** A block of a stack. A `Shown` is one, with its model. */
export interface Place {
  model: ModelDescription;
  stack: Stack;
  block: number;
}

/** What a stack can do. The last stands for `null`, and for a stack that the model lacks. */
export const towerOf = ({ stacks }: ModelDescription, stack: Stack = null) =>
  stacks.find(({ name }) => name === stack) ?? stacks.at(-1)!;

/** The stack whose output another reads. */
export const sourceOf = ({ stacks }: ModelDescription) => stacks.find((each) => each.is_source);

export const hasEncoder = (model: ModelDescription) => !!sourceOf(model);

/** Whether it ends in logits. The packed block does not, nor a model with no head. */
/** There is one stream, and it is the sum of what was written to it. Circuits need that. */
export const isPlainSum = (model: ModelDescription) =>
  !hasEncoder(model) && !model.parts.some(({ junction }) => junction === "lies_on");

export const predicts = ({ stacks }: ModelDescription) => stacks.some((each) => each.predicts);

export const blockCount = (model: ModelDescription, stack: Stack) =>
  stack === "encoder" && !hasEncoder(model) ? 0 : towerOf(model, stack).blocks;

export const stepOf = (model: ModelDescription, { stack, step }: PartDescription) =>
  towerOf(model, stack).steps.find(({ name }) => name === step)!;

/** Whether any stack has a step with this role, such as a norm of the sum. */
export const hasStep = ({ stacks }: ModelDescription, role: string) =>
  stacks.some(({ steps }) => steps.some((step) => step.role === role));

export const sublayerOf = (model: ModelDescription, { stack, sublayer }: PartDescription) =>
  towerOf(model, stack).sublayers.find(({ name }) => name === sublayer);

/** The first part with this role, here or outside the blocks, and in this sub-layer if given. */
export const withRole = ({ model, stack, block }: Place, role: string, sublayer?: string | null) =>
  partsAt(model, stack, block).find((part) =>
    part.role === role && (sublayer ?? part.sublayer) === part.sublayer
  );

/** A block's attention pattern: over its own tokens, or `across` to another stack's. */
export const patternIn = ({ model, stack, block }: Place, across = false) =>
  partsAt(model, stack, block).find(({ role, axes }) =>
    role === "pattern" && axes.includes("source") === across
  );

/** The first part with this role on the way to the output, such as the logits. */
export const outputPart = (model: ModelDescription, role: string) =>
  withRole({ model, stack: towerOf(model).name, block: 0 }, role);

/** The sizes of the sliding windows, with `null` for an attention that has none. */
export const windowsOf = ({ parts }: ModelDescription) => [
  ...new Set(parts.flatMap(({ mask }) => mask ? [mask.window ?? null] : [])),
];

/** Such as `decoder.blocks.4.cross_attn`, which is how the API names a sub-layer. */
export const sublayerName = ({ stack, block, sublayer }: PartDescription) =>
  `${blockName(stack, block!)}.${sublayer}`;

/** The name that stacks this part of every block. */
export const inEveryBlock = ({ stack, short }: PartDescription) =>
  `${blockName(stack, "*")}.${short}`;

/** The parts of this block, and those outside the blocks. The logits are in no stack. */
export const partsAt = ({ parts }: ModelDescription, stack: Stack, block: number) =>
  parts.filter((part) => (part.stack ?? stack) === stack && (part.block ?? block) === block);

export const findPart = (model: ModelDescription, stack: Stack, block: number, name: string) =>
  partsAt(model, stack, block).find((part) => part.short === name);

export const parametersOf = (parts: PartDescription[]) => sum(parts.map((part) => part.parameters));

export const blockParameters = ({ counts }: ModelDescription, stack: Stack) =>
  stack === "encoder" ? counts.encoder_block_parameters : counts.block_parameters;

/** The key/value head that a query head reads. */
export const sharedHead = ({ sizes }: ModelDescription, head: number) =>
  Math.floor(head / (sizes.head / sizes.kv_head));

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
