/** What an attention head joins, in a survey's text. */

import type { SurveyState } from "../../../api/surveys.ts";
import type { Schemas } from "../../../api/types.ts";
import { headColour } from "../../../basics/colour.ts";
import { formatPercent } from "../../../basics/numbers.ts";
import type { Live, PanelProps } from "../../../selection/inspector.ts";
import * as selection from "../../../selection/selection.ts";
import { attentionOf } from "../../../selection/shown.ts";
import { surveyedText } from "../../../selection/survey.ts";
import { aboutModel } from "../../../widgets/data/sources.ts";
import { Bars } from "../../../widgets/marks/bar_row.tsx";
import { HeadRange } from "../../../widgets/pickers.tsx";
import { Measured } from "../../../widgets/section.tsx";
import { ExampleList, passages, Surveyed, surveyIn, usePinned } from "./list.tsx";

function inWords({ nearest, farthest }: Schemas["Reach"]): string {
  const ends = [...new Set([nearest, farthest].map(Math.abs))].join(" to ");
  return nearest ? `${ends} ${nearest > 0 ? "back" : "ahead"}` : "itself";
}

function Found({ shown, state }: { shown: Live; state: SurveyState }) {
  const [{ head, mask, model }, block] = [shown, attentionOf(shown)];
  usePinned([selection.block, shown.block], [selection.head, head]);
  const [asked, python] = [{ block, head, passages }, `survey.head("${block}", ${head})`];
  const found = {
    ...aboutModel(shown, "head-examples/{block}/{head}", asked, python),
    first: surveyIn(state),
  };
  const fill = headColour(head, model.sizes.head);
  return (
    <>
      <Measured
        name="surveyed"
        title={`What head ${head} joins`}
        note={passages && "click to run"}
        sources={{ found }}
        controls={<HeadRange shown={shown} />}
      >
        {({ found: { examples } }) => (
          <>
            <ExampleList shown={shown} examples={examples} fill={() => fill} />
            <p class="footnote">
              The shaded token looks at the underlined one. These are its largest weights, without
              edits, in {surveyedText(state)}. First tokens and repeats are left out.
            </p>
          </>
        )}
      </Measured>
      <Measured
        name="reach"
        title={`How far ${mask ? "back " : ""}it looks`}
        note="share of its attention"
        sources={{ found }}
        offers={[]}
      >
        {({ found: { reaches, parked } }) => (
          <Bars
            fill={fill}
            format={formatPercent}
            rows={[
              ...reaches.map((reach) => ({ label: inWords(reach), value: reach.share })),
              {
                label: "parked",
                value: parked,
                kind: "rest",
                title: `On a passage's first token, or a special one: ${parked.toPrecision(7)}`,
              },
            ]}
          />
        )}
      </Measured>
    </>
  );
}

export function HeadExamples({ shown }: PanelProps) {
  return (
    <Surveyed
      title="What does this head do?"
      gives="keeps the pairs of words that each head joins most strongly, and how far it looks"
    >
      {(state) => <Found shown={shown} state={state} />}
    </Surveyed>
  );
}
