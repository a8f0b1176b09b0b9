/** What a sweep's cell stands for on the page. */

import { batch } from "@preact/signals";
import type { Recipe } from "../../api/types.ts";
import { type Edit, patched, switchedOff, type Target, targetOf } from "../edits/edit.ts";
import { showBlock } from "../actions.ts";
import * as selection from "../selection.ts";
import { wanted } from "../shown.ts";
import type { Swept } from "./state.ts";

const ofStream = ({ recipe }: Swept) => recipe.kind === "patch_stream";

/** A head, or the stream at one token. */
export function targetAt(sweep: Swept, row: number, column: number) {
  const index = ofStream(sweep) ? `${column}` : `:,${column}`;
  return targetOf({ kind: "zero", name: sweep.rows[row], index })!;
}

/** `3`, or with two towers `enc 3`, `dec 3` and `cross 3`. */
export function rowName({ stack, block, sublayer }: Target): string {
  return stack ? `${sublayer === "cross_attn" ? "cross" : stack.slice(0, 3)} ${block}` : `${block}`;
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
  const { stack, block, sublayer } = targetAt(sweep, row, column);
  batch(() => {
    showBlock(stack, block);
    selection[ofStream(sweep) ? "position" : "head"].value = column;
    selection.part.value = ofStream(sweep) ? "resid_pre" : `${sublayer}.pattern`;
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
  return source ? patched(target, source.prompt ?? "", target.token) : switchedOff(target);
}
