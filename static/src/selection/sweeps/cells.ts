/** What a sweep's cell stands for on the page. */

import { batch } from "@preact/signals";
import type { Recipe } from "../../api/types.ts";
import { withRole } from "../../model/parts.ts";
import { type Edit, type Found, patched, switchedOff, targetOf } from "../edits/edit.ts";
import { isAcross } from "../edits/words.ts";
import { showBlock } from "../actions.ts";
import * as selection from "../selection.ts";
import { shown, wanted } from "../shown.ts";
import type { Swept } from "./state.ts";

const ofStream = ({ recipe }: Swept) => recipe.kind === "patch_stream";

/** A head, or the stream at one token. */
export function targetAt(sweep: Swept, row: number, column: number) {
  const index = ofStream(sweep) ? `${column}` : `:,${column}`;
  return targetOf(shown.value!.model, { name: sweep.rows[row], index })!;
}

/** `3`, or with two towers `enc 3`, `dec 3` and `cross 3`. */
export function rowName(target: Found): string {
  const { stack, block } = target;
  return stack ? `${isAcross(target) ? "cross" : stack.slice(0, 3)} ${block}` : `${block}`;
}

/** The row of the selected block. It is −1 if that lies in a tower that was not swept. */
export function selectedRow(sweep: Swept): number {
  // The selection is ahead of the screen, so that quick key presses add up.
  const { stack, block, sublayer } = wanted.value!;
  return sweep.rows.findIndex((_, row) => {
    const own = targetAt(sweep, row, 0);
    return own.stack === stack && own.block === block &&
      (ofStream(sweep) || own.sublayer === sublayer);
  });
}

export function selectCell(sweep: Swept, row: number, column: number): void {
  const target = targetAt(sweep, row, column);
  batch(() => {
    showBlock(target.stack, target.block);
    selection[ofStream(sweep) ? "position" : "head"].value = column;
    selection.part.value =
      withRole(target, ofStream(sweep) ? "stream" : "pattern", target.sublayer)!.short;
  });
}

type Asked = Swept["recipe"]["pairs"][0] | Recipe;

/** Whether a pair's own run, less any edits, is this one. */
export function isRunOf({ recipe }: Swept, pair: number, run: Recipe): boolean {
  const text = ({ prompt, ids, target, bos, chat }: Asked, positions?: boolean) =>
    JSON.stringify([ids ?? prompt, target, bos, chat, positions]);
  return text(recipe.pairs[pair], recipe.positions) === text(run, run.positions);
}

/** The edit that gave a pair's result in that cell. */
export function editOf(sweep: Swept, pair: number, row: number, column: number): Edit[] {
  const { source } = sweep.recipe.pairs[pair];
  const target = targetAt(sweep, row, column);
  if (sweep.recipe.source_model) return patched(target, { model: sweep.recipe.source_model });
  return source ? patched(target, { source: source.prompt ?? "" }) : switchedOff(target);
}
