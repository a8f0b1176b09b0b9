/** What a sweep's cell stands for on the page. */

import { batch } from "@preact/signals";
import type { SweepRecipe } from "../api/types.ts";
import { type Edit, patched, switchedOff } from "../edits/edit.ts";
import * as selection from "../state/selection.ts";

export function selectCell({ kind }: SweepRecipe, block: number, column: number): void {
  batch(() => {
    selection.block.value = block;
    selection[kind === "patch_stream" ? "position" : "head"].value = column;
    selection.part.value = kind === "patch_stream" ? "resid_pre" : "attn.pattern";
  });
}

/** The edit that gave a pair's result in that cell. */
export function editOf(recipe: SweepRecipe, pair: number, block: number, column: number): Edit[] {
  const source = recipe.pairs[pair].source?.prompt ?? "";
  if (recipe.kind === "patch_stream") return patched({ kind: "stream", block }, source, column);
  const target = { kind: "head", block, head: column } as const;
  return recipe.kind === "patch_heads" ? patched(target, source) : switchedOff(target);
}
