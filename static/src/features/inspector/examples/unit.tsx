/** What an MLP unit responds to, in a survey's text. */

import type { SurveyState } from "../../../api/surveys.ts";
import { peak } from "../../../basics/arrays.ts";
import { formatCount, formatPercent } from "../../../basics/numbers.ts";
import { sublayerName } from "../../../model/parts.ts";
import { mlpPart, routerIn, unitCount } from "../../../model/roles/mixture.ts";
import { within } from "../../../selection/choose.ts";
import * as inspector from "../../../selection/inspector.ts";
import * as selection from "../../../selection/selection.ts";
import { surveyedText } from "../../../selection/survey.ts";
import { useLoaded } from "../../../widgets/data/loaded.ts";
import { expertIn, routingOf } from "../../../widgets/data/routing.ts";
import { aboutModel, tensor } from "../../../widgets/data/sources.ts";
import { Range } from "../../../widgets/pickers.tsx";
import { Headline, Measured } from "../../../widgets/section.tsx";
import { ExampleList, passages, Surveyed, surveyIn, usePinned } from "./list.tsx";

type Props = inspector.PanelProps & { state: SurveyState };

/** Until the user picks them: the followed token's first expert, and its strongest unit. */
function useUnit(shown: inspector.Live) {
  const isMixture = !!routerIn(shown);
  const post = tensor(shown, mlpPart(shown, "units")!.name, `${shown.position}`);
  const loaded = useLoaded({ post, ...isMixture && { routing: routingOf(shown) } });
  const [count, routing] = [unitCount(shown), loaded?.routing];
  const expert = routing ? expertIn(shown, routing) : null;
  const choice = Math.max(0, routing?.experts[shown.position].indexOf(expert) ?? 0);
  const strongest = loaded &&
    peak(loaded.post.values.subarray(choice * count, (choice + 1) * count));
  usePinned([selection.block, shown.block], [inspector.unit, strongest], [
    inspector.expert,
    expert,
  ]);
  const [unit, whose] = [inspector.unit.value, inspector.expert.value];
  if (unit === null || (isMixture && whose === null)) return null;
  return {
    unit: within(unit, count),
    expert: isMixture ? within(whose!, shown.model.sizes.expert) : undefined,
  };
}

function Found({ shown, part, state }: Props) {
  const chosen = useUnit(shown);
  if (!chosen) return <p class="section footnote" data-behind>Computing…</p>;
  const [{ unit, expert }, block, { sizes }] = [chosen, sublayerName(part), shown.model];
  const isGated = !!mlpPart(shown, "gate");
  const python = `survey.unit("${block}", ${unit}${expert === undefined ? "" : `, ${expert}`})`;
  const asked = { block, unit, expert, passages };
  const found = {
    ...aboutModel(shown, "unit-examples/{block}/{unit}", asked, python),
    first: surveyIn(state),
  };
  return (
    <Measured
      name="surveyed"
      title={`What unit ${unit} responds to`}
      note={passages && "click to run"}
      sources={{ found }}
      controls={
        <>
          {expert !== undefined && (
            <Range
              label="Expert"
              value={expert}
              max={sizes.expert - 1}
              onPick={(own) => (inspector.expert.value = own)}
            />
          )}
          <Range
            label="Unit"
            value={unit}
            max={unitCount(shown) - 1}
            onPick={(own) => (inspector.unit.value = own)}
          />
        </>
      }
    >
      {({ found: { tokens, active, examples } }) => (
        <>
          {tokens
            ? (
              <Headline value={formatPercent(active / tokens)}>
                of {expert !== undefined && "its expert's "}tokens make it active:{" "}
                {formatCount(active)} of {formatCount(tokens)} give {isGated ? "its gate" : "it"}
                {" "}
                a positive input.
              </Headline>
            )
            : <p class="lesson">No token of the survey reached it.</p>}
          <ExampleList
            shown={shown}
            examples={examples}
            fill={({ value }) => `var(--${value < 0 ? "negative" : "positive"})`}
          />
          <p class="footnote">
            Its largest values{isGated && " of either sign"}, without edits, in{" "}
            {surveyedText(state)}. First tokens and repeats are left out.
          </p>
        </>
      )}
    </Measured>
  );
}

export function UnitExamples(props: inspector.PanelProps) {
  return (
    <Surveyed
      title="What does this unit do?"
      gives="keeps the places where each unit is strongest, and how often it is active"
    >
      {(state) => <Found {...props} state={state} />}
    </Surveyed>
  );
}
