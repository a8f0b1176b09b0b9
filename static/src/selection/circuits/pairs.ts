/** The pairs that a circuit is the mean of. The page's two prompts are the first. */

import { batch } from "@preact/signals";
import type { ModelDescription } from "../../api/types.ts";
import { typePrompt } from "../actions.ts";
import { source } from "../edits/state.ts";
import { promptText } from "../run.ts";
import { pairFor } from "../sweeps/examples.ts";
import type { Pair } from "../sweeps/pairs.ts";
import { morePairs, rival, word } from "../sweeps/state.ts";

const NAMES = "Mary John Tom James Dan Sid Martin Amy Anna Paul Kate Mark".split(" ");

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

/** The sweeps' example, with its true prompt first. One about names comes in twelve variants. */
export function examplePairs(model: ModelDescription): Pair[] {
  const example = pairFor(model);
  if (!example) return [];
  const { source: prompt, prompt: source, word, rival } = example;
  if (word.trim() !== NAMES[0]) return [{ prompt, source, word, rival }];
  return NAMES.map((_, at) => {
    const renamed = (text: string) =>
      text.replace(/Mary|John/g, (name) => NAMES[(at + NAMES.indexOf(name)) % NAMES.length]);
    const texts = Object.entries({ prompt, source, word, rival });
    return Object.fromEntries(texts.map(([name, text]) => [name, renamed(text)])) as Pair;
  });
}
