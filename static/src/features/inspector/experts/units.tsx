/** Inside one of the followed token's experts. */

import { formatPercent } from "../../../basics/numbers.ts";
import { expert as selected, type PanelProps } from "../../../selection/inspector.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { useLatest, useLoaded } from "../../../widgets/data/loaded.ts";
import { expertIn, routingOf } from "../../../widgets/data/routing.ts";
import { slice } from "../../../widgets/data/sources.ts";
import { Measured, Section } from "../../../widgets/section.tsx";
import { MlpPanel } from "../topics/mlp.tsx";
import { Vector } from "../topics/values.tsx";
import { OneExpert } from "./routing.tsx";

export function ExpertPanel(props: PanelProps) {
  const loaded = useLoaded({ routing: routingOf(props.shown) });
  // A place among the chosen means nothing in another run's routing, so the two stay together.
  const latest = useLatest(loaded && { ...props, ...loaded });
  if (!latest) return <p class="section footnote" data-behind>Computing…</p>;
  const { shown, part, routing } = latest;
  const [expert, chosen] = [expertIn(shown, routing), routing.experts[shown.position]];
  const choice = chosen.indexOf(expert);
  return (
    <>
      <Section name="chosen-experts" title={<>The experts of {followed(shown)}</>} note="click one">
        <div class="token-choices" data-behind={!loaded}>
          {chosen.map((own, at) =>
            own !== null && (
              <button
                key={at}
                type="button"
                class="button small edit-toggle"
                aria-label={`Expert ${own}`}
                aria-pressed={own === expert}
                onClick={() => (selected.value = own)}
              >
                <b>{own}</b>
                <small>at {formatPercent(Number(routing.weights[shown.position][at]))}</small>
              </button>
            )
          )}
        </div>
        {choice < 0 && (
          <p class="footnote">
            Expert {expert} is not among them, so nothing in it is computed for this token.
          </p>
        )}
      </Section>
      {choice >= 0 &&
        (part.axes.includes("unit")
          ? <MlpPanel {...{ shown, part }} of={{ expert, choice }} />
          : (
            <Measured
              name="vector"
              title={<>What expert {expert} gives for {followed(shown)}</>}
              sources={{ vector: slice(shown, part.name, shown.position, choice) }}
            >
              {({ vector }) => <Vector {...vector} axes={part.axes} />}
            </Measured>
          ))}
      <OneExpert shown={props.shown} expert={expert} />
    </>
  );
}
