import { Slider } from "../../../widgets/controls/slider.tsx";
import { MAX_TEMPERATURE, temperature } from "../../../selection/selection.ts";
import { formatCount } from "../../../basics/numbers.ts";
import { type Chapter, figure, guesses, percent, word } from "../chapter.tsx";
import { sampling, shown } from "../../../selection/shown.ts";
import { answerCount, hasRivals, writes } from "../../../model/task.ts";
import { answerWords } from "../../../model/roles/answers.ts";
import { hasStep } from "../../../model/parts.ts";
import { whereRead } from "../../../model/roles/prediction_head.ts";

export const logits: Chapter = {
  title: "A score for every token",
  titled: (model) => `A score for every ${answerWords(model).entry}`,
  suits: hasRivals,
  role: "probabilities",
  block: "last",
  shot: { turn: 14, tilt: 12 },
  says: (model) =>
    `At the top, the token's vector ${
      hasStep(model, "head_layer") ? "passes one more layer, and " : ""
    }is matched against a row for each of the ` +
    `${formatCount(answerCount(model))} ${
      answerWords(model).entry
    }s. That gives each a score, its logit, and softmax turns the scores into chances. ` +
    (writes(model)
      ? "They are divided by the temperature first: a low one favours the leader, and a high one evens things out."
      : whereRead({ model })),
  async reads(live, abort) {
    const settings = sampling();
    const [first, second] = await guesses(live, 2, abort, settings);
    return (
      <>
        {word(first)} scores {figure(first.logit)} and {word(second)} {figure(second.logit)}.{" "}
        {writes(live.model) ? `At temperature ${settings.temperature.toFixed(2)}, their` : "Their"}
        {" "}
        chances are {percent(first.probability)} and {percent(second.probability)}.
      </>
    );
  },
  Action: () =>
    writes(shown.value!.model) && (
      <Slider label="Temperature" value={temperature} max={MAX_TEMPERATURE} />
    ),
};
