import { askRun } from "../../../api/client.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { counted } from "../../../basics/numbers.ts";
import { type Chapter, figure } from "../chapter.tsx";

export const stream: Chapter = {
  title: "A stream that collects",
  part: ({ spec }) => (spec.arrangement === "parallel" ? "resid_post" : "resid_mid"),
  inEncoder: true,
  shot: { turn: 30 },
  says: ({ spec }) =>
    "Each token's vector now rises through the pipe on the left, the residual stream, past " +
    `${
      counted(spec.encoder_blocks || spec.blocks, "block")
    } like this one. A block works in two steps. Each step reads a ` +
    (spec.arrangement === "post_norm"
      ? "copy of the stream and adds its result back at a +. A norm then brings the sum to a standard size."
      : "copy of the stream, which a norm brings to a standard size, and adds its result back at a +.") +
    " A vector's length says how large its numbers are.",
  async reads(live, abort) {
    const lengths = await askRun(
      live.run,
      "depth",
      { position: live.position, stack: live.stack },
      abort,
    );
    const at = live.block;
    return (
      <>
        {followed(live)} enters block {at} with a vector of length {figure(lengths.resid_pre[at])}.
        {" "}
        {live.stack === "decoder" ? "Self-attention and the MLP" : "The two steps"}{" "}
        add vectors of length {figure(lengths.attn_out[at])} and {figure(lengths.mlp_out[at])}.
      </>
    );
  },
};
