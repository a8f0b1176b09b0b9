/** Says which lens the rail's words come from, where that matters, and offers the other. */

import { computed } from "@preact/signals";
import { can } from "../api/backend.ts";
import { askModel } from "../api/client.ts";
import type { SurveyState } from "../api/surveys.ts";
import type { Schemas } from "../api/types.ts";
import { formatPercent } from "../basics/numbers.ts";
import { resource } from "../selection/resource.ts";
import { shownRun } from "../selection/shown.ts";
import { hasLens, lensChoice, survey, surveyedText, surveying } from "../selection/survey.ts";
import { Icon } from "../widgets/controls/icon.tsx";
import { Menu } from "../widgets/controls/menu.tsx";
import { Toggle } from "../widgets/controls/toggle.tsx";
import { SurveyButton } from "../widgets/survey_button.tsx";
import { lens } from "./rail_words.ts";

/** The check takes a run, so it waits for the rail's own words. */
const unfitted = computed(() => {
  const model = shownRun.value?.model;
  const isDue = survey.value && !hasLens(survey.value) && lens.value?.run.model === model;
  return isDue && can("run") ? model : undefined;
});

const checked = resource((abort) => {
  const model = unfitted.value;
  if (!model) return null;
  // It is only advice, which a server that is short of memory may refuse.
  return askModel(model, "lens-check", {}, abort).catch(() => null)
    .then((check) => ({ model, check }));
});

function Poor({ state, check }: { state: SurveyState; check: Schemas["LensCheck"] }) {
  return (
    <>
      <p>
        These words come from the logit lens, which reads each block as if it were the last. That
        suits this model badly: on a test sentence,{" "}
        <b>{check.worse} of its {check.divergences.length} blocks</b>{" "}
        were further from its answer than a blind guess.
      </p>
      {state.tokens || state.why_not
        ? (
          <p class="footnote">
            {state.why_not ?? "Its survey has too little text to fit a lens on."}
          </p>
        )
        : (
          <>
            <p>A lens that is fitted on the model's own writing can read them.</p>
            <SurveyButton>Fit a lens</SurveyButton>
            <p class="footnote">It takes about a minute for a small model, and is kept.</p>
          </>
        )}
    </>
  );
}

function Choice({ state }: { state: SurveyState }) {
  return (
    <>
      <Toggle<typeof lensChoice.value>
        label="Lens"
        options={[["fitted", "Fitted"], ["plain", "Logit lens"]]}
        value={lensChoice.value}
        onPick={(own) => (lensChoice.value = own)}
      />
      <p>
        The logit lens reads each block as if it were the last. The fitted one first maps it to what
        the last would be, by a regression on {surveyedText(state)}.
      </p>
      <p class="footnote">
        The first token always has the logit lens, and so do the inspector's charts.
      </p>
    </>
  );
}

export function RailLens() {
  const state = survey.value;
  const check = checked.value?.model === shownRun.value?.model ? checked.value?.check : null;
  if (!state || !(hasLens(state) || check?.poor)) return null;
  const isFitted = lensChoice.value === "fitted" && lens.value?.position !== 0;
  const name = hasLens(state)
    ? `${isFitted ? "Fitted" : "Logit"} lens`
    : surveying.value === null
    ? "Poor lens"
    : `Fitting ${formatPercent(surveying.value, 0)}`;
  return (
    <Menu
      name="lens-menu"
      look="quiet lens-name"
      face={
        <>
          {name}
          <Icon name="down" />
        </>
      }
    >
      {hasLens(state) ? <Choice state={state} /> : <Poor state={state} check={check!} />}
    </Menu>
  );
}
