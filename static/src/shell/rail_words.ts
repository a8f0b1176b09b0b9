/** The word beside each block in the rail. */

import { fetchLens, fetchTensor, type Tensor } from "../api/client.ts";
import { inEveryBlock, patternIn, predicts, sourceOf } from "../model/parts.ts";
import { indexOfLargest } from "../basics/arrays.ts";
import { current } from "../features/scene/subject.ts";
import { otherWords } from "../selection/choose.ts";
import { painted } from "./rendering.ts";
import { problems, resource } from "../selection/resource.ts";
import { predictingPosition, shown, shownRun, sourcePosition } from "../selection/shown.ts";
import { until } from "../basics/waiting.ts";

export interface Word {
  id: number;
  text: string;
  probability: number;
}

/** It reads the whole unembedding on every core, so the threads are drawn first. */
export const lens = resource(async (abort) => {
  const [run, position] = [shownRun.value, predictingPosition.value];
  if (!run || !predicts(shown.peek()!.model)) return null;
  await until(() => current.value || problems.value.length > 0, abort);
  await painted();
  const words: Word[] = await fetchLens(run, position, abort);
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
  if (!run?.source.length) return null;
  const index = `:,:,${position},:`;
  const { model } = shown.peek()!;
  const pattern = patternIn({ model, stack: sourceOf(model)!.name, block: 0 })!;
  const rows = await fetchTensor(run, inEveryBlock(pattern), { index }, abort);
  const counts = otherWords(run.source, run.typed, position);
  const words = meanOverHeads(rows).map((weights): Word | undefined => {
    const others = weights.map((weight, at) => (counts(at) ? weight : -1));
    const at = indexOfLargest(others);
    const { id, text, character } = run.source[at] ?? {};
    return others[at] >= 0 ? { id, text: character ?? text, probability: weights[at] } : undefined;
  });
  return { run, position, words };
});
