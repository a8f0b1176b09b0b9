/** The word beside each block in the rail. */

import { fetchTensor, type Tensor } from "../api/client.ts";
import { inEveryBlock, patternIn, predicts } from "../model/parts.ts";
import { indexOfLargest } from "../basics/arrays.ts";
import { current } from "../features/scene/subject.ts";
import { otherWords } from "../selection/choose.ts";
import { painted } from "./rendering.ts";
import { problems, resource } from "../selection/resource.ts";
import { predictingPosition, shown, shownRun, sourcePosition } from "../selection/shown.ts";
import { chosenLens } from "../selection/survey.ts";
import { until } from "../basics/waiting.ts";
import { isBare } from "../model/task.ts";

export interface Word {
  id: number;
  text: string;
  /** `null` for a regression, whose output is its `logit`. */
  probability: number | null;
  logit?: number;
}

/** It reads the whole unembedding on every core, so the threads are drawn first. */
export const lens = resource(async (abort) => {
  const [run, position] = [shownRun.value, predictingPosition.value];
  if (!run || !predicts(shown.peek()!.model)) return null;
  const guesses = chosenLens();
  await until(() => current.value || problems.value.length > 0, abort);
  await painted();
  const words: Word[] = await guesses(run, position, abort);
  return { run, position, words };
});

/** From blocks × heads × keys: each block's mean weight on each key. */
function meanOverHeads({ shape: [blocks, heads, keys], values }: Tensor): Float32Array[] {
  const means = Array.from({ length: blocks }, () => new Float32Array(keys));
  values.forEach((weight, at) => means[Math.floor(at / keys / heads)][at % keys] += weight / heads);
  return means;
}

/** For a stack that predicts nothing: the other typed word that each block reads most. */
export const reads = resource(async (abort) => {
  const [run, position] = [shownRun.value, sourcePosition.value];
  if (!run) return null;
  const index = `:,:,${position},:`;
  const { model } = shown.peek()!;
  const { name, predicts, is_source } = model.stacks[0];
  if (predicts || isBare(model)) return null;
  const tokens = is_source ? run.source : run.tokens;
  const pattern = patternIn({ model, stack: name, block: 0 })!;
  const rows = await fetchTensor(run, inEveryBlock(pattern), { index }, abort);
  const counts = otherWords(tokens, run, position);
  const words = meanOverHeads(rows).map((weights): Word | undefined => {
    const others = weights.map((weight, at) => (counts(at) ? weight : -1));
    const at = indexOfLargest(others);
    const { id, text, character } = tokens[at] ?? {};
    return others[at] >= 0 ? { id, text: character ?? text, probability: weights[at] } : undefined;
  });
  return { run, position, words };
});
