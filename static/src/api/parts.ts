import type { ModelDescription } from "./types.ts";

/** A part's name without its block. */
export const shortName = (name: string) => name.replace(/^blocks\.\d+\./, "");

/** The part of that short name in this block, or outside the blocks. */
export function findPart({ parts }: ModelDescription, block: number, name: string) {
  return parts.find((part) => (part.block ?? block) === block && shortName(part.name) === name);
}
