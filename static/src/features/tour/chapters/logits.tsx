import { Slider } from "../../../widgets/controls/slider.tsx";
import { MAX_TEMPERATURE, sampling, temperature } from "../../../selection/selection.ts";
import { formatCount } from "../../../basics/numbers.ts";
import { type Chapter, figure, guesses, percent, word } from "../chapter.tsx";

export const logits: Chapter = {
  title: "A score for every token",
  role: "probabilities",
  block: "last",
  shot: { turn: 14, tilt: 12 },
  says: ({ sizes }) =>
    "At the top, the token's vector is matched against a row for each of the " +
    `${
      formatCount(sizes.vocabulary)
    } tokens. That gives each a score, its logit, and softmax turns ` +
    "the scores into chances. They are divided by the temperature first: a low one favours the " +
    "leader, and a high one evens things out.",
  async reads(live, abort) {
    const settings = sampling();
    const [first, second] = await guesses(live, 2, abort, settings);
    return (
      <>
        {word(first)} scores {figure(first.logit)} and {word(second)}{" "}
        {figure(second.logit)}. At temperature {settings.temperature.toFixed(2)}, their chances are
        {" "}
        {percent(first.probability)} and {percent(second.probability)}.
      </>
    );
  },
  Action: () => <Slider label="Temperature" value={temperature} max={MAX_TEMPERATURE} />,
};
