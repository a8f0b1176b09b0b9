/** From the model's probability of a token to its chance in the draw. */

import type { Schemas } from "../../api/types.ts";
import { aboutRun } from "../../widgets/data/sources.ts";
import { Table } from "../../widgets/marks/table.tsx";
import { Headline, Measured } from "../../widgets/section.tsx";
import { editsProbs, type Live } from "../../selection/inspector.ts";
import { pythonSampling } from "../../widgets/token_search.tsx";
import { samplingInWords } from "../../selection/selection.ts";
import { counted, formatPercent } from "../../basics/numbers.ts";
import { digits } from "../../basics/digits.ts";
import { sampling } from "../../selection/shown.ts";

type Stage = Schemas["Stage"];

/** Each stage's name, and what it takes for a weight. */
function inWords({ name, kept }: Stage, shown: Live): [string, string] {
  const { temperature, top_k, top_p } = sampling();
  const cut = `keeps ${counted(kept, "token")}, and shares everything among them.`;
  const words: Record<Stage["name"], [string, string]> = {
    model: [
      "model",
      editsProbs(shown) ? "The edited probabilities are divided by their total." : "",
    ],
    temperature: [
      `temp. ${temperature}`,
      temperature
        ? `Temperature gives each token the weight e^((logit − the largest) ÷ ${temperature}).`
        : "Temperature 0 gives everything to the likeliest token.",
    ],
    top_k: [`top-k ${top_k}`, `Top-k ${cut}`],
    top_p: [`top-p ${top_p}`, `Top-p ${cut}`],
  };
  return words[name];
}

/** Nothing, where the chance is the probability itself. */
export function Chance({ shown, index: [position, token] }: { shown: Live; index: number[] }) {
  const settings = samplingInWords(sampling());
  if (!settings && !editsProbs(shown)) return null;
  const stages = aboutRun(
    shown,
    "chance/{token}",
    { token, position, ...sampling() },
    "from exploded.analysis.prediction import Sampling, chance",
    `chance(run, ${token}, ${position}, Sampling(${pythonSampling()}))`,
  );
  return (
    <Measured name="chance" title="In the draw" note={settings} sources={{ stages }}>
      {({ stages }) => (
        <>
          <Headline value={formatPercent(stages.at(-1)!.probability)}>
            is its chance of being drawn. It starts from the model's probability, traced next.
          </Headline>
          <Table name="stages" columns={["after", "weight", "÷ total", "= chance"]}>
            {stages.map((stage) => (
              <tr key={stage.name}>
                <th scope="row">{inWords(stage, shown)[0]}</th>
                {[stage.weight, stage.total, stage.probability].map((value, at) => (
                  <td key={at} title={value.toPrecision(7)}>{digits(value)}</td>
                ))}
              </tr>
            ))}
          </Table>
          <p class="footnote">{stages.map((stage) => inWords(stage, shown)[1]).join(" ")}</p>
        </>
      )}
    </Measured>
  );
}
