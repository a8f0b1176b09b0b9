/** The pairs that a circuit is the mean of. The page's two prompts are the first. */

import { batch } from "@preact/signals";
import { typePrompt } from "../actions.ts";
import { source } from "../edits/state.ts";
import { promptText } from "../run.ts";
import type { Pair } from "../sweeps/pairs.ts";
import { morePairs, rival, word } from "../sweeps/state.ts";

export const pagePair = (): Pair => ({
  prompt: promptText.value,
  source: source.value,
  word: word.value,
  rival: rival.value,
});

export function setPairs([first, ...others]: Pair[]): void {
  batch(() => {
    typePrompt(first.prompt);
    [source.value, word.value, rival.value] = [first.source, first.word, first.rival];
    morePairs.value = others;
  });
}

/** A sweep's pair as a circuit takes it, with the true prompt first. */
export const trueFirst = ({ source, prompt, word, rival }: Pair): Pair => ({
  prompt: source,
  source: prompt,
  word,
  rival,
});
