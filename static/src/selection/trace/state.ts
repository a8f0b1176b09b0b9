/** The cell being traced, the way there, and the token whose logit is being split. */

import { batch, computed, signal } from "@preact/signals";
import { askRun } from "../../api/client.ts";
import { isMasked, predicts, towerOf } from "../../model/parts.ts";
import type { Schemas } from "../../api/types.ts";
import { backend } from "../../api/backend.ts";
import { expert, mode, pairedKey, traceView, unit } from "../inspector.ts";
import { showBlock } from "../actions.ts";
import { anyText, linked, positive, whole } from "../linked.ts";
import { resource } from "../resource.ts";
import * as selection from "../selection.ts";
import { predictingPosition, shown, shownRun } from "../shown.ts";
import { type Cell, describe, keyAt, locate } from "../../model/cells.ts";
import { cells } from "./link.ts";
import { answerCount, answerPosition, chancesOf } from "../../model/task.ts";

export type Explanation = Schemas["Explanation"];

export const [FEW_TERMS, MOST_TERMS] = [8, 1000];

/** Each cell is an operand of the one before. */
export const walk = linked<Cell[]>("walk", [], cells);

/** The walk, as far as this run has its cells: it may have been made in another. */
export const steps = computed(() => {
  const run = shownRun.value;
  if (!run) return [];
  const lost = walk.value.findIndex((cell) => !locate(shown.peek()!.model, run, cell));
  return lost < 0 ? walk.value : walk.value.slice(0, lost);
});

/** A lesson's file has the arithmetic of only the cells on its views' walks. */
export const canTrace = ({ name, index }: Cell) =>
  backend.holds(`runs/${shownRun.value?.id}/explain/${name}`, { index, terms: FEW_TERMS });

/** Make this the walk, and select where it ends. A weight is shown with the cell that it made. */
export function retrace(path: Cell[]): void {
  const { model, run, head } = shown.value!;
  const end = path.at(-1)!;
  const cell = path.findLast(({ name }) => name in run!.tensors) ?? end;
  const { part } = describe(model, run!, cell.name)!;
  const at = locate(model, run!, cell)!;
  const [group, tower] = [model.sizes.head / model.sizes.kv_head, towerOf(model, part.stack)];
  batch(() => {
    [walk.value, mode.value, traceView.value] = [path, "trace", "cell"];
    [termCount.value, weightSlice.value, pointedTerm.value] = [FEW_TERMS, null, null];
    selection.part.value = part.short;
    showBlock(tower.name, part.block);
    // Cross-attention's keys and values stand in the decoder, and belong to source tokens.
    if ("token" in at) {
      (part.on_source && !tower.is_source ? pairedKey : selection.position).value = at.token;
    }
    if ("head" in at) selection.head.value = at.head;
    if ("kv_head" in at) selection.head.value = at.kv_head * group + head % group;
    unit.value = at.unit ?? at.dense_unit ?? unit.value;
    if ("expert" in at) expert.value = at.expert;
    pairedKey.value = keyAt(at) ?? pairedKey.value;
  });
}

export const startTrace = (name: string, index: number[]) => retrace([{ name, index }]);

/** How many terms of a sum are listed. */
export const termCount = linked("terms", FEW_TERMS, positive(MOST_TERMS));
/** The part of a weight that is drawn, as NumPy would index it. By default, around the cell. */
export const weightSlice = linked("slice", null, anyText);

/** Without logits there is no word to ask about. */
export const askingWhy = computed(() =>
  traceView.value === "word" && !!shown.value && predicts(shown.value.model)
);

const tracing = computed(() => mode.value === "trace" && !askingWhy.value);

/** JSON has `null` for a masked or banned score's −∞, and for whatever an edit made NaN or infinite. */
function withNumbers(explanation: Explanation, masked: boolean): Explanation {
  const missing = masked ? -Infinity : NaN;
  const off = explanation.edits.at(-1)?.kind === "ban";
  const gaps: Record<string, number> = {
    value: off ? -Infinity : missing,
    total: missing,
    amount: NaN,
    before: NaN,
    after: off ? -Infinity : NaN,
  };
  return JSON.parse(JSON.stringify(explanation), (key, own) => own ?? gaps[key] ?? own);
}

/** The last step's arithmetic, with what it answers: it stays while the next one loads. */
export const traced = resource((abort) => {
  const [run, path, terms] = [shownRun.value, steps.value, termCount.value];
  if (!run || !path.length || !tracing.value) return null;
  const [{ name, index }, live] = [path.at(-1)!, { ...shown.peek()!, run }];
  const at = locate(live.model, run, { name, index })!;
  const masked = isMasked(describe(live.model, run, name)!.part.mask, at.token, at.key);
  return askRun(run, "explain/{name}", { name, index: index.join(), terms }, abort)
    .then((answer) => ({ shown: live, path, terms, explanation: withNumbers(answer, masked) }));
});

/** The last step's arithmetic, while the inspector shows it. */
export const explanation = computed(() => traced.value?.explanation ?? null);

/** The place in `explanation.terms` of the term under the pointer or the focus. */
export const pointedTerm = signal<number | null>(null);

/** Token ids. `null` stands for the likeliest token, and for its likeliest rival. */
export const toward = linked("toward", null, whole);
export const against = linked<number | "none">("against", null, {
  parse: (text) => (text === "none" ? text : whole.parse(text)),
});

export interface Goal {
  toward: number;
  against: number | null;
}

const predicting = computed(() =>
  shown.value && predicts(shown.value.model) ? shownRun.value : null
);

const atAnswer = computed(() =>
  !shownRun.value || predictingPosition.value === answerPosition(shownRun.value)
);

/** The prediction, if it is one whose likeliest tokens the run does not come with. */
const earlier = computed(() =>
  predicting.value && !atAnswer.value
    ? { run: predicting.value, position: predictingPosition.value }
    : null
);
/** One that was refused, as logits that are not finite are. */
const unranked = signal<typeof earlier.value>(null);

const earlierTop = resource((abort) => {
  const asked = earlier.value;
  return asked &&
    askRun(asked.run, "top", { position: asked.position, count: 2, temperature: 1 }, abort)
      .then((top) => ({ asked, top }), (error) => {
        if (!abort.aborted) unranked.value = asked;
        throw error;
      });
});

/** Whether the goal is this prediction's, or else still an earlier one's. */
export const goalState = computed(() =>
  !earlier.value || earlierTop.value?.asked === earlier.value
    ? "current"
    : unranked.value === earlier.value
    ? "refused"
    : "awaited"
);

export function inVocabulary(id: number | null | undefined): number | null {
  return (id ?? Infinity) < answerCount(shown.value!.model) ? id! : null;
}

const top = computed(() => (atAnswer.value ? predicting.value : earlierTop.value)?.top);

const towardId = computed(() =>
  predicting.value && (inVocabulary(toward.value) ?? inVocabulary(top.value?.[0]?.id))
);

/** Labels that do not compete have a rival only if one is chosen. */
export const unrivalled = computed(() =>
  against.value === "none" ||
  !!shown.value && chancesOf(shown.value.model) !== "softmax" &&
    inVocabulary(against.value) === null
);

/** The likeliest other token, unless one is chosen. With none, the mean logit stands in. */
const againstId = computed(() => {
  if (!predicting.value || unrivalled.value) return null;
  return inVocabulary(against.value as number | null) ??
    inVocabulary(top.value?.find(({ id }) => id !== towardId.value)?.id);
});

/** Whose logit counts after `predictingPosition`, and less whose. */
export const outputGoal = computed((): Goal | null =>
  towardId.value === null || (againstId.value === null && !unrivalled.value)
    ? null
    : { toward: towardId.value, against: againstId.value }
);

/** A word is not its own rival. */
export function chooseWord(id: number | null): void {
  batch(() => {
    toward.value = id;
    if (against.value === id) against.value = null;
  });
}

/** The same, while the followed token has logits to split: an encoder's tokens have none. */
export const goal = computed(() => shown.value?.tower.predicts ? outputGoal.value : null);

/** Open "Why this word", for this token or for the one already chosen. */
export function askWhy(id = toward.value): void {
  batch(() => {
    [mode.value, traceView.value] = ["trace", "word"];
    if (shown.value) showBlock(towerOf(shown.value.model).name, null);
    chooseWord(id);
  });
}
