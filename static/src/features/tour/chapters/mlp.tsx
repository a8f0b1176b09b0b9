import { peak } from "../../../basics/arrays.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { formatCount } from "../../../basics/numbers.ts";
import { type Chapter, figure, row } from "../chapter.tsx";

export const mlp: Chapter = {
  title: "Each token on its own",
  part: () => "mlp.post",
  inEncoder: true,
  shot: { zoom: 2, along: 0.76 },
  says: ({ spec }) =>
    `The second step, the MLP (multi-layer perceptron), works on each token alone. It has ${
      formatCount(spec.units)
    } units, ` +
    "drawn as pins. Each tests the token's vector for one pattern, and switches on if it finds it. " +
    (spec.gated ? "A second bank of tests scales each answer. " : "") +
    "A unit that is on adds a vector of its own to the stream.",
  async reads(live, abort) {
    const [inputs, outputs] = await Promise.all(
      ["pre", "post"].map((name) => row(live, `mlp.${name}`, abort)),
    );
    const on = inputs.filter((input) => input > 0).length;
    const strongest = peak(outputs);
    return (
      <>
        For {followed(live)}, <b>{formatCount(on)}</b> of {formatCount(inputs.length)} units are on.
        {" "}
        {on > 0 && <>The strongest is unit {strongest}, at {figure(outputs[strongest])}.</>}
      </>
    );
  },
};
