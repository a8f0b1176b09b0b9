import type { ModelDescription } from "../../../api/types.ts";
import { outputPart, withRole } from "../../../model/parts.ts";
import { peak } from "../../../basics/arrays.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { formatCount } from "../../../basics/numbers.ts";
import type { Live } from "../../../selection/inspector.ts";
import { type Chapter, figure, percent, row } from "../chapter.tsx";

const anyBlockHas = ({ parts }: ModelDescription, role: string) =>
  parts.some((part) => part.role === role);

const ofUnits = (model: ModelDescription) =>
  `It has ${formatCount(model.sizes.unit)} units, ` +
  "drawn as pins. Each tests the token's vector for one pattern, and switches on if it finds it. " +
  (outputPart(model, "gate") ? "A second bank of tests scales each answer. " : "") +
  "A unit that is on adds a vector of its own to the stream.";

const ofExperts = (model: ModelDescription) =>
  `${anyBlockHas(model, "units") ? "In some blocks" : "Here"} it is a shelf of ` +
  `${
    formatCount(model.sizes.expert)
  } small MLPs, the experts. A router scores them for the token, and ` +
  `only the best ${
    formatCount(model.sizes.choice)
  } do any work. Their answers are weighted, summed ` +
  "and added to the stream.";

async function readRoute(live: Live, abort: AbortSignal) {
  const [experts, weights] = await Promise.all(
    ["chosen_experts", "expert_weights"].map((role) => row(live, withRole(live, role)!, abort)),
  );
  const most = peak(weights);
  return (
    <>
      For {followed(live)}, expert <b>{experts[most]}</b> counts most, with a weight of{" "}
      {percent(weights[most])}.
    </>
  );
}

export const mlp: Chapter = {
  title: "Each token on its own",
  role: ["router", "units"],
  inSource: true,
  shotOf: (model) => anyBlockHas(model, "router") ? undefined : { zoom: 2, along: 0.76 },
  says: (model) =>
    "The second step, the MLP (multi-layer perceptron), works on each token alone. " +
    (anyBlockHas(model, "router") ? ofExperts : ofUnits)(model),
  async reads(live, abort) {
    if (withRole(live, "router")) return readRoute(live, abort);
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
