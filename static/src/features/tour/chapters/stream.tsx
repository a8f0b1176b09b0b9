import { isPostNorm } from "../../../model/roles/tour.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { counted } from "../../../basics/numbers.ts";
import { type Chapter, figure, lengths } from "../chapter.tsx";

export const stream: Chapter = {
  title: "A stream that collects",
  role: "stream",
  pick: (streams) => streams.find(({ sublayer }) => sublayer),
  inSource: true,
  shot: { turn: 30 },
  says: (model) =>
    "Each token's vector now rises through the pipe on the left, the residual stream, past " +
    `${counted(model.stacks[0].blocks, "block")} like this one. ` +
    "A block works in two steps. Each step reads a " +
    (isPostNorm(model)
      ? "copy of the stream and adds its result back at a +. A norm then brings the sum to a standard size."
      : "copy of the stream, which a norm brings to a standard size, and adds its result back at a +.") +
    " A vector's length says how large its numbers are.",
  async reads(live, abort) {
    const { resid_pre: stream, attn_out: first, mlp_out: second } = await lengths(live, abort);
    const at = live.block;
    return (
      <>
        {followed(live)} enters block {at} with a vector of length {figure(stream[at])}.{" "}
        {live.tower.has_source ? "Self-attention and the MLP" : "The two steps"}{" "}
        add vectors of length {figure(first[at])} and {figure(second[at])}.
      </>
    );
  },
};
