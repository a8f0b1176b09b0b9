/** Which cross-attention heads an encoder-decoder opens on. */

import { fetchTensor, generate, streamRun } from "../api/client.ts";
import type { ModelDescription } from "../api/types.ts";
import { type Alignment, bestAligned } from "./choose.ts";

const SAMPLE_TOKENS = 8;

const measured = new WeakMap<ModelDescription, Alignment>();

/** On the model's own example, not the user's text, so that it holds still while that grows. */
async function measure({ id, prompt }: ModelDescription, abort: AbortSignal): Promise<Alignment> {
  const example = { model: id, prompt };
  const [{ tokens }, written] = await Promise.all([
    streamRun(example, abort),
    generate({ ...example, temperature: 0, max_tokens: SAMPLE_TOKENS }, abort),
  ]);
  const run = await streamRun({ ...example, target: [tokens[0].id, ...written] }, abort);
  const patterns = await fetchTensor(run, "decoder.blocks.*.cross_attn.pattern", {}, abort);
  return bestAligned(patterns, run.typed!);
}

/** `null` if the model refuses its example, which must not stop it from running another prompt. */
export async function alignmentOf(model: ModelDescription, abort: AbortSignal) {
  const alignment = measured.get(model) ?? await measure(model, abort).catch(() => null);
  if (alignment) measured.set(model, alignment);
  return alignment;
}
