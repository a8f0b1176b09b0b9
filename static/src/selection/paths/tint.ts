/** Each word's effect, as the chips' tint. */

import { computed } from "@preact/signals";
import type { Tint } from "../tint.ts";
import { behind, found } from "./measuring.ts";
import type { Paths } from "./threads.ts";
import { effectWords, valueWords } from "./words.ts";
import { towerOf } from "../../model/parts.ts";
import { answerWords } from "../../model/roles/answers.ts";

/** A first word is not credited with what idle heads do there. */
const own = ({ effect, own_effect }: Paths["tokens"][number]) => own_effect ?? effect ?? NaN;

export const wordEffects = computed((): Tint | null => {
  if (!found.value?.answer.tokens.length || behind.value) return null;
  const { shown: { model, run }, answer: { tokens, source_tokens, against, position } } =
    found.value;
  const measured = [...tokens, ...source_tokens].every((word) => word.measured || !word.effect);
  return {
    run,
    title: "Words that matter",
    caption: measured
      ? `Tint: effect on the ${against ? "gap" : answerWords(model).noun}`
      : "Tint: effect, ≈ estimated",
    values: tokens.map(own),
    sourceValues: source_tokens.map(own),
    words(at, isSource) {
      const word = (isSource ? source_tokens : tokens)[at];
      if (!isSource && towerOf(model).causal && at >= position) {
        return at > position ? "it comes later" : "the followed token";
      }
      if (word.own_effect === null || word.effect === null) return `effect ${effectWords(word)}`;
      const alone = effectWords({ ...word, effect: word.own_effect });
      return `effect ${alone} as this word, and ${valueWords(word.effect)} with idle heads`;
    },
  };
});
