import { askRun } from "../../../api/client.ts";
import { Slider } from "../../../widgets/controls/slider.tsx";
import { MAX_TEMPERATURE, sampling, temperature } from "../../../selection/selection.ts";
import { formatCount } from "../../../basics/numbers.ts";
import { type Chapter, figure, percent, predictor, word } from "../chapter.tsx";

export const logits: Chapter = {
  title: "A score for every token",
  part: () => "probs",
  block: ({ spec }) => spec.blocks - 1,
  shot: { turn: 14, tilt: 12 },
  says: ({ spec }) =>
    "At the top, the token's vector is matched against a row for each of the " +
    `${
      formatCount(spec.vocabulary)
    } tokens. That gives each a score, its logit, and softmax turns ` +
    "the scores into chances. They are divided by the temperature first: a low one favours the " +
    "leader, and a high one evens things out.",
  async reads(live, abort) {
    const [run, position] = [live.run, predictor(live)];
    const settings = sampling();
    const [first, second] = await askRun(run, "top", { position, count: 2, ...settings }, abort);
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
