/** What a model's answer is called, by its task. */

import type { ModelDescription, RunSummary } from "../../api/types.ts";
import { answerPosition, chancesOf, hasLabels, isGap, isUnread, taskOf, writes } from "../task.ts";

export function answerWords(model: ModelDescription) {
  const ranked = chancesOf(model) !== "none";
  const label = hasLabels(model) && (ranked ? "label" : "output");
  return {
    /** As in "Why this word?" */
    noun: label || "word",
    /** What has a logit. */
    entry: label || "token",
    /** Of the one with the greatest logit. */
    best: ranked ? "likeliest" : "largest",
    /** Joins a guess to the token whose vector gives it. */
    at: writes(model) ? "after" : "at",
    /** What the model gives for a token, in a sentence. */
    guess: {
      next_token: "the next token",
      masked_token: "the word that stands there",
      text_label: `the text's ${label}`,
      token_label: `that token's ${label}`,
      none: "nothing",
    }[taskOf(model)],
  };
}

/** What heads the answer at a position. With `named`, that token's name is to follow. */
export function answerTitle(model: ModelDescription, run: RunSummary, position: number) {
  const noun = chancesOf(model) === "none" ? "Output" : "Label";
  const [title, named]: [string, boolean] = writes(model)
    ? position === answerPosition(run) ? ["Next token", false] : ["Next after", true]
    : !hasLabels(model)
    ? isGap(run, position) ? ["What fills the gap", false] : ["In place of", true]
    : taskOf(model) === "token_label"
    ? [`${noun} of`, true]
    : isUnread(model, run, position)
    ? [`${noun}, if read at`, true]
    : [`The text's ${noun.toLowerCase()}`, false];
  return { title, named };
}

export const PREDICTS_NOTHING =
  "This model has no prediction head, so it predicts nothing. Its output is each token's last vector.";

/** What a lone answer is measured by. */
export const aloneWords = (model: ModelDescription) =>
  chancesOf(model) === "none" ? "value" : "log-probability";
