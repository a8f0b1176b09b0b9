import { hasEncoder, towerOf } from "../../../model/parts.ts";
import { indexOfLargest } from "../../../basics/arrays.ts";
import { Followed, followed } from "../../../widgets/controls/token_text.tsx";
import { takesNumbers } from "../../../selection/catalogue.ts";
import { shown } from "../../../selection/shown.ts";
import { stopped, write } from "../../../selection/writing.ts";
import { counted } from "../../../basics/numbers.ts";
import { atChance, called, type Chapter, guesses, percent } from "../chapter.tsx";
import { SwitchTo } from "../switch.tsx";
import { DrawToken } from "./again.tsx";

/** Numbers have no end token to stop at. */
const WriteAnswer = () =>
  takesNumbers(shown.value!.model.id) ? <DrawToken /> : stopped.value === null && (
    <button
      type="button"
      class="button"
      onClick={() => write(Infinity)}
    >
      Write the answer
    </button>
  );

export const towers: Chapter = {
  title: "One tower, or two",
  role: "pattern",
  pick: (patterns) => patterns.at(-1),
  says: (model) =>
    "A tower of blocks that looks back and writes is a decoder. A translator adds an encoder, which " +
    "first reads your text, the source, in both directions. Cross-attention then lets each token of " +
    `the answer, the target, look at all of the source. ${called(model)} has ` +
    (hasEncoder(model)
      ? "two towers."
      : towerOf(model).causal
      ? "one tower."
      : "one tower: an encoder, with no decoder."),
  async reads(live, abort) {
    const { run, stack, block, toSource } = live;
    if (!stack && !live.mask) {
      return (
        <>
          Here every token sees all <b>{counted(run.tokens.length, "token")}</b>.
        </>
      );
    }
    if (!stack) {
      return (
        <>
          Here the first token sees only itself, and the last sees{" "}
          <b>{counted(Math.min(run.tokens.length, live.mask?.window ?? Infinity), "token")}</b>{" "}
          in block {block}.
        </>
      );
    }
    if (!toSource) {
      return (
        <>
          In the encoder, {followed(live)} sees all <b>{run.source.length}</b> source tokens.
        </>
      );
    }
    if (run.ended && live.position === run.tokens.length - 1) {
      return "The answer is complete. Click one of its tokens to see where in the source it looks.";
    }
    const [[best], most] = [await guesses(live, 1, abort), indexOfLargest(toSource.weights)];
    return (
      <>
        In head {block}.{toSource.head}, {followed(live)} gives {percent(toSource.weights[most])}
        {" "}
        to the source's <Followed tokens={run.source} position={most} />. The best guess is{" "}
        {atChance(best)}.
      </>
    );
  },
  Action: () => (
    <>
      {shown.value!.stack ? <WriteAnswer /> : <SwitchTo id="textbook" />}
      <SwitchTo id="t5-small">Translate with T5</SwitchTo>
    </>
  ),
};
