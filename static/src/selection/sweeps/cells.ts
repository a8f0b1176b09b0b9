/** What a sweep's cell stands for on the page. */

import { batch } from "@preact/signals";
import type { Recipe } from "../../api/types.ts";
import { withRole } from "../../model/parts.ts";
import { type Edit, type Found, targetOf } from "../edits/edit.ts";
import { isAcross } from "../edits/words.ts";
import { showBlock } from "../actions.ts";
import * as selection from "../selection.ts";
import { shown, wanted } from "../shown.ts";
import { within } from "../choose.ts";
import { type Live, unit } from "../inspector.ts";
import { axisOf, valuesOf } from "./choices.ts";
import type { Swept } from "./state.ts";

export const partAt = (sweep: Swept, row: number) =>
  shown.value!.model.parts.find(({ name }) => name === sweep.rows[row])!;

/** What a cell edits in its own block. */
export function sliceAt(sweep: Swept, row: number, column: number) {
  const part = partAt(sweep, row);
  return { name: part.name, index: ":,".repeat(part.axes.indexOf(axisOf(part))) + column };
}

/** A head, a unit, or a sub-layer or the stream at one token. */
export function targetAt(sweep: Swept, row: number, column: number): Found {
  const [{ model }, { stack, block, sublayer }] = [shown.value!, partAt(sweep, row)];
  const place = { model, stack, block: block!, sublayer };
  return targetOf(model, sliceAt(sweep, row, column)) ??
    (sweep.over === "head"
      ? { kind: "head", ...place, head: column }
      : sweep.over === "unit"
      ? { kind: "unit", ...place, unit: column }
      : { kind: "block", ...place, token: column });
}

/** How many of the page's heads one column stands for: several, where they share their keys. */
function headsPerColumn(sweep: Swept): number {
  return sweep.over === "head" ? shown.value!.model.sizes.head / sweep.mean[0].length : 1;
}

const columnSignal = ({ over }: Swept) =>
  over === "head" ? selection.head : over === "unit" ? unit : selection.position;

/** `null` where the page has chosen no unit. */
export function selectedColumn(sweep: Swept, { head, position }: Live): number | null {
  const own = columnSignal(sweep).value ?? { head, token: position }[sweep.over];
  if (own === undefined) return null;
  return within(Math.floor(own / headsPerColumn(sweep)), sweep.mean[0].length);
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
  const rows = sweep.rows.map((_, row) => partAt(sweep, row));
  const inBlock = rows.filter((part) => part.stack === stack && part.block === block);
  return rows.indexOf(inBlock.find((part) => part.sublayer === sublayer) ?? inBlock[0]);
}

export function selectCell(sweep: Swept, row: number, column: number): void {
  const [target, part] = [targetAt(sweep, row, column), partAt(sweep, row)];
  batch(() => {
    showBlock(target.stack, target.block);
    columnSignal(sweep).value = column * headsPerColumn(sweep);
    selection.part.value =
      (sweep.over === "head" && withRole(target, "pattern", target.sublayer) || part).short;
  });
}

type Asked = Swept["recipe"]["pairs"][0] | Recipe;

/** Whether a pair's own run, less any edits, is this one. */
export function isRunOf({ recipe }: Swept, pair: number, run: Recipe): boolean {
  const text = ({ prompt, ids, target, bos, chat }: Asked, positions?: boolean) =>
    JSON.stringify([ids ?? prompt, target, bos, chat, positions]);
  return text(recipe.pairs[pair], recipe.positions) === text(run, run.positions);
}

/** The edits that gave a pair's result in that cell: one for each block of its window. */
export function editOf(sweep: Swept, pair: number, row: number, column: number): Edit[] {
  const { source_model: model, window = 1, to, pairs } = sweep.recipe;
  const [kind, own] = [valuesOf(sweep.recipe), partAt(sweep, row)];
  const from = model ? { model } : { source: pairs[pair].source?.prompt ?? "" };
  const first = own.block! - Math.floor(window / 2);
  return sweep.rows.flatMap((_, at) => {
    const { stack, block, short } = partAt(sweep, at);
    const isAlike = stack === own.stack && short === own.short;
    return isAlike && first <= block! && block! < first + window
      ? { kind, ...sliceAt(sweep, at, column), ...kind === "patch" && from, ...to && { to } }
      : [];
  });
}
