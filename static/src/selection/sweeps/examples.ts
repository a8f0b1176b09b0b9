/** For each kind of model, a true prompt (`source`) and a spoilt one. */

import { askModel } from "../../api/client.ts";
import type { ModelDescription } from "../../api/types.ts";
import { hasEncoder } from "../../model/parts.ts";
import { takesNumbers } from "../catalogue.ts";
import { perform } from "../resource.ts";
import { modelId } from "../run.ts";
import type { Pair } from "./pairs.ts";
import { writes } from "../../model/task.ts";

export interface ExamplePair extends Pair {
  /** What an encoder-decoder has written so far. */
  target?: string;
  /** How the true prompt is spoilt. */
  spoilt: string;
}

const NAMES = " Mary John Tom James Dan Sid Martin Amy Anna Paul Kate Mark".split(/(?= )/);

const GIVING: ExamplePair = {
  source: "When Mary and John went to the store, John gave a drink to",
  prompt: "When Mary and John went to the store, Mary gave a drink to",
  word: " Mary",
  rival: " John",
  spoilt: "changing the second John to Mary",
};

export const TRANSLATION: ExamplePair = {
  source: "translate English to German: The house is small.",
  prompt: "translate English to German: The house is old.",
  target: "Das Haus ist",
  word: " klein",
  rival: " alt",
  spoilt: "changing small to old",
};

const BUILT_IN = new Map<string, ExamplePair>([
  ["tiny", {
    source: "QX7-KZ4 QX7-KZ",
    // Moved as well as changed, or the head that only fetches the byte would restore as much.
    prompt: "X7-KZ9Q QX7-KZ",
    word: "4",
    rival: "9",
    spoilt: "jumbling its first half so that 9 follows Z",
  }],
  ["textbook", {
    source: "2 0 3 1",
    prompt: "2 0 0 0",
    target: "2 0 3 1",
    word: "3",
    rival: "0",
    spoilt: "changing the source's last two digits to 0",
  }],
]);

const capitals = (mask: string): ExamplePair => ({
  source: `The capital of France is ${mask}.`,
  prompt: `The capital of Italy is ${mask}.`,
  word: " Paris",
  rival: " Rome",
  spoilt: "changing France to Italy",
});

/** `null` for a model that reads no text, or answers with no word. */
export function pairFor(model: ModelDescription): ExamplePair | null {
  if (!writes(model)) return model.mask_token ? capitals(model.mask_token.trim()) : null;
  return BUILT_IN.get(model.id) ??
    (takesNumbers(model.id) ? null : hasEncoder(model) ? TRANSLATION : GIVING);
}

/** The example about two other people. One that names nobody stays as it is. */
export function renamed(example: ExamplePair, word: string, rival: string): ExamplePair {
  const swap = (text: string) =>
    text.replace(/ Mary| John/g, (name) => name === GIVING.word ? word : rival);
  const texts = Object.entries(example).map(([field, text]) => [field, swap(text)]);
  return Object.fromEntries(texts) as ExamplePair;
}

/** A variant for each of `NAMES` among `tokens`: an answer is one token, and names can be split. */
export function variantsOf(example: ExamplePair, tokens: string[]): ExamplePair[] {
  const whole = NAMES.filter((name) => tokens.includes(name));
  if (whole.length < 2) return [example];
  return whole.map((name, at) => renamed(example, name, whole[(at + 1) % whole.length]));
}

async function examplesFor(model: ModelDescription): Promise<ExamplePair[]> {
  const example = pairFor(model);
  if (example !== GIVING) return example ? [example] : [];
  const [{ tokens }] = await askModel(model.id, "splits", { text: `to${NAMES.join("")}` });
  return variantsOf(example, tokens.map(({ text }) => text));
}

/** Hands over the example's variants that suit a model, unless another is chosen meanwhile. */
export function openExamples(
  model: ModelDescription,
  open: (examples: ExamplePair[]) => unknown,
): void {
  perform(async () => {
    const examples = await examplesFor(model);
    if (examples.length && modelId.value === model.id) await open(examples);
  });
}
