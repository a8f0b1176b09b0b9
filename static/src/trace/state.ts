/** The cell being traced, the way there, and the token whose logit is being split. */

import { batch, computed, signal } from "@preact/signals";
import { askRun, fetchTop } from "../api/client.ts";
import { shortName } from "../api/parts.ts";
import type { Schemas } from "../api/types.ts";
import { mode, pairedKey, traceView, unit } from "../panels/inspector/state.ts";
import { linked, whole } from "../state/linked.ts";
import { resource } from "../state/resource.ts";
import * as selection from "../state/selection.ts";
import { shown, shownPosition, shownRun } from "../state/shown.ts";
import { type Cell, cells, describe, locate } from "./cells.ts";

export type Explanation = Schemas["Explanation"];

/** Each cell is an operand of the one before. */
export const walk = linked<Cell[]>("walk", [], cells);

/** The walk, as far as this run has its cells: it may have been made in another. */
export const steps = computed(() => {
  const run = shownRun.value;
  if (!run) return [];
  const lost = walk.value.findIndex((cell) => !locate(shown.peek()!.model, run, cell));
  return lost < 0 ? walk.value : walk.value.slice(0, lost);
});

/** Make this the walk, and select where it ends. A weight is shown with the cell that it made. */
export function retrace(path: Cell[]): void {
  const { model, run, head } = shown.value!;
  const cell = path.findLast(({ name }) => name in run!.tensors) ?? path.at(-1)!;
  const { part } = describe(model, run!, cell.name)!;
  const at = locate(model, run!, cell)!;
  const group = model.spec.heads / model.spec.kv_heads;
  batch(() => {
    [walk.value, mode.value, traceView.value] = [path, "trace", "cell"];
    selection.part.value = shortName(part.name);
    if (part.block !== null) selection.block.value = part.block;
    if ("token" in at) selection.position.value = at.token;
    if ("head" in at) selection.head.value = at.head;
    if ("kv_head" in at) selection.head.value = at.kv_head * group + head % group;
    if ("unit" in at) unit.value = at.unit;
    if ("key" in at) pairedKey.value = at.key;
  });
}

export const startTrace = (name: string, index: number[]) => retrace([{ name, index }]);

const lastStep = computed(() =>
  mode.value === "trace" && traceView.value === "cell" ? steps.value.at(-1) : undefined
);

/** How many terms of a sum are listed. */
export const termCount = linked("terms", 8, {
  parse: (text) => [whole.parse(text)].find((count) => count && count <= 1000),
});

/** The last step's arithmetic, while the inspector shows it. */
export const explanation = resource<Explanation>((abort) => {
  const [run, cell] = [shownRun.value, lastStep.value];
  if (!run || !cell) return null;
  const options = { name: cell.name, index: cell.index.join(), terms: termCount.value };
  return askRun(run, "explain/{name}", options, abort);
});

/** The place in `explanation.terms` of the term under the pointer or the focus. */
export const pointedTerm = signal<number | null>(null);

/** Token ids. `null` stands for the likeliest token, and for no rival. */
export const toward = linked("toward", null, whole);
export const against = linked("against", null, whole);

export interface Goal {
  toward: number;
  against: number | null;
}

const atEnd = computed(() => shownPosition.value === (shownRun.value?.tokens.length ?? 1) - 1);

const earlierTop = resource((abort) => {
  const run = shownRun.value;
  return run && !atEnd.value ? fetchTop(run, shownPosition.value, 1, 1, abort) : null;
});

function inVocabulary(id: number | null | undefined): number | null {
  return (id ?? Infinity) < shown.value!.model.spec.vocabulary ? id! : null;
}

const towardId = computed(() => {
  const run = shownRun.value;
  if (!run) return null;
  return inVocabulary(toward.value) ??
    inVocabulary((atEnd.value ? run.top : earlierTop.value)?.[0].id);
});
const againstId = computed(() => shownRun.value && inVocabulary(against.value));

/** Whose logit is split, and less whose. By default, the likeliest after the followed token. */
export const goal = computed((): Goal | null =>
  towardId.value === null ? null : { toward: towardId.value, against: againstId.value }
);
