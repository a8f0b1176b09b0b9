/** For each kind of model, a true prompt (`source`) and a spoilt one. */

import type { ModelDescription } from "../../api/types.ts";
import { hasEncoder } from "../../model/parts.ts";
import { takesNumbers } from "../catalogue.ts";
import type { Pair } from "./pairs.ts";
import { writes } from "../../model/task.ts";

export interface ExamplePair extends Pair {
  /** What an encoder-decoder has written so far. */
  target?: string;
  /** How the true prompt is spoilt. */
  spoilt: string;
}

const NAMES: ExamplePair = {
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
    (takesNumbers(model.id) ? null : hasEncoder(model) ? TRANSLATION : NAMES);
}
