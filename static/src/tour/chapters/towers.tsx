import { hasEncoder } from "../../api/parts.ts";
import { Followed } from "../../controls/token_text.tsx";
import { shown } from "../../state/shown.ts";
import { counted } from "../../text/numbers.ts";
import { type Chapter, guessOf, largestAt, percent, token, word } from "../chapter.tsx";
import { SwitchTo } from "../switch.tsx";
import { DrawToken } from "./again.tsx";

export const towers: Chapter = {
  title: "One tower, or two",
  part: (model) => (hasEncoder(model) ? "cross_attn.pattern" : "attn.pattern"),
  says: (model) =>
    "A decoder alone treats prompt and answer as one text, and only looks back. An encoder-decoder " +
    "first reads the prompt once, in both directions, in a tower of its own. Its decoder then writes, " +
    `and cross-attention lets each new token look at all of the source. ${model.name} has ` +
    (hasEncoder(model) ? "two towers." : "one tower."),
  async reads(live, abort) {
    const { run, stack, block, toSource } = live;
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
          In the encoder, {token(live)} sees all <b>{run.source.length}</b> source tokens.
        </>
      );
    }
    const [best, most] = [await guessOf(live, abort), largestAt(toSource.weights)];
    return (
      <>
        In head {block}.{toSource.head}, {token(live)} gives {percent(toSource.weights[most])}{" "}
        to the source's <Followed tokens={run.source} position={most} />. The best guess is{" "}
        {word(best)}, at {percent(best.probability)}.
      </>
    );
  },
  Action: () => (
    <>
      {shown.value!.stack ? <DrawToken /> : <SwitchTo id="textbook" />}
      <SwitchTo id="t5-small">Translate with T5</SwitchTo>
    </>
  ),
};
