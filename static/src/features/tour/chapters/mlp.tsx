import { outputPart, withRole } from "../../../model/parts.ts";
import { peak } from "../../../basics/arrays.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { formatCount } from "../../../basics/numbers.ts";
import { type Chapter, figure, row } from "../chapter.tsx";

export const mlp: Chapter = {
  title: "Each token on its own",
  role: "units",
  inSource: true,
  shot: { zoom: 2, along: 0.76 },
  says: (model) =>
    "The second step, the MLP (multi-layer perceptron), works on each token alone. " +
    `It has ${formatCount(model.sizes.unit)} units, ` +
    "drawn as pins. Each tests the token's vector for one pattern, and switches on if it finds it. " +
    (outputPart(model, "gate") ? "A second bank of tests scales each answer. " : "") +
    "A unit that is on adds a vector of its own to the stream.",
  async reads(live, abort) {
    const tests = withRole(live, "gate_projection") ?? withRole(live, "up_projection")!;
    const [inputs, outputs] = await Promise.all(
      [tests, withRole(live, "units")!].map((part) => row(live, part, abort)),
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
