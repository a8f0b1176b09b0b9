import { arrangementOf, isPostNorm } from "../../../model/roles/tour.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { FALLBACK_MODEL } from "../../../selection/run.ts";
import { shown } from "../../../selection/shown.ts";
import { called, type Chapter, figure, lengths } from "../chapter.tsx";
import { SwitchTo } from "../switch.tsx";

export const norms: Chapter = {
  title: "Norm before, or after",
  role: ["norm", "stream"],
  pick: (parts) => parts.find(({ junction }) => junction === "lies_on") ?? parts.at(-1),
  shot: { turn: 30 },
  says: (model) =>
    "Designs differ in where the norm stands. Pre-norm resizes only the copy that a step reads, so " +
    "the stream can grow. Post-norm, from 2017, resizes the stream itself after each +, and is " +
    `harder to train. ${called(model)} is ${arrangementOf(model)}.`,
  async reads(live, abort) {
    const { resid_pre: before, resid_post: after } = await lengths(live, abort);
    return (
      <>
        {followed(live)} starts at length {figure(before[0])}, and has {figure(after[0])}{" "}
        after the first block and {figure(after.at(-1)!)} after the last.
      </>
    );
  },
  Action: () =>
    isPostNorm(shown.value!.model)
      ? <SwitchTo id={FALLBACK_MODEL}>See pre-norm in tiny</SwitchTo>
      : <SwitchTo id="textbook">See post-norm in textbook</SwitchTo>,
};
