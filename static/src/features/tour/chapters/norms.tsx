import { askRun } from "../../../api/client.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { FALLBACK_MODEL } from "../../../selection/run.ts";
import { shown } from "../../../selection/shown.ts";
import { called, type Chapter, figure } from "../chapter.tsx";
import { SwitchTo } from "../switch.tsx";

const OWN = {
  pre_norm: "is pre-norm.",
  post_norm: "is post-norm.",
  sandwich: "is pre-norm, with a second norm on what each step writes.",
  parallel: "is pre-norm, with its two steps side by side.",
};

export const norms: Chapter = {
  title: "Norm before, or after",
  part: ({ spec }) => (spec.arrangement === "post_norm" ? "ln1.out" : "resid_post"),
  shot: { turn: 30 },
  says: (model) =>
    "Designs differ in where the norm stands. Pre-norm resizes only the copy that a step reads, so " +
    "the stream can grow. Post-norm, from 2017, resizes the stream itself after each +, and is " +
    `harder to train. ${called(model)} ${OWN[model.spec.arrangement!]}`,
  async reads(live, abort) {
    const { run, position, stack } = live;
    const { resid_pre, resid_post } = await askRun(run, "depth", { position, stack }, abort);
    return (
      <>
        {followed(live)} starts at length {figure(resid_pre[0])}, and has {figure(resid_post[0])}
        {" "}
        after the first block and {figure(resid_post.at(-1)!)} after the last.
      </>
    );
  },
  Action: () =>
    shown.value!.model.spec.arrangement === "post_norm"
      ? <SwitchTo id={FALLBACK_MODEL}>See pre-norm in tiny</SwitchTo>
      : <SwitchTo id="textbook">See post-norm in textbook</SwitchTo>,
};
