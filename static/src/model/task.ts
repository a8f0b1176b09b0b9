/** What a model answers. A lesson's file may have been made before descriptions said so. */

import type { ModelDescription, RunSummary } from "../api/types.ts";
import { outputPart, predicts, towerOf } from "./parts.ts";

export const taskOf = (model: ModelDescription) =>
  predicts(model) ? towerOf(model).task ?? "next_token" : "none";

/** Only then is there anything to draw, to write, or to be surprised by. */
export const writes = (model: ModelDescription) => taskOf(model) === "next_token";

/** One block alone, which is given rows and no tokens. */
export const isBare = ({ sizes }: ModelDescription) => "row" in sizes;

/** Empty where the logits are the vocabulary's. */
export const labelsOf = (model: ModelDescription) => model.labels ?? [];

export const hasLabels = (model: ModelDescription) => labelsOf(model).length > 0;

/** How logits become chances. With `sigmoid` each has its own, and with `none` they are the answer. */
export const chancesOf = (model: ModelDescription) => model.chances ?? "softmax";

/** Whether its answers compete for one whole, so that the likeliest has a runner-up. */
export const hasRivals = (model: ModelDescription) =>
  predicts(model) && chancesOf(model) === "softmax" && answerCount(model) > 1;

/** The logits' own axis. */
export const isAnswerAxis = (axis: string) => axis === "vocabulary" || axis === "label";

/** How many logits a token has. */
export const answerCount = ({ sizes }: ModelDescription) => sizes.label ?? sizes.vocabulary;

/** The probabilities, or the logits of a model that has none. */
export const answerPart = (model: ModelDescription) =>
  (outputPart(model, "probabilities") ?? outputPart(model, "logits"))!;

/** The token at which the model's answer is read. */
export const answerPosition = (run: RunSummary) => run.answer_position ?? run.tokens.length - 1;

/** Whether only one token's logits count, so that those at `position` are no answer. */
export const isUnread = (model: ModelDescription, run: RunSummary, position: number) =>
  taskOf(model) === "text_label" && position !== answerPosition(run);

export const isGap = ({ tokens, mask }: RunSummary, position: number) =>
  !!mask && tokens[position]?.id === mask.id;

/** The token's row of the table of token types, where the model has one and the prompt is a pair. */
export const typeOf = ({ sizes }: ModelDescription, run: RunSummary, position: number) =>
  run.pair_typed && sizes.token_type
    ? Math.min(run.sentences[position], sizes.token_type - 1)
    : null;
