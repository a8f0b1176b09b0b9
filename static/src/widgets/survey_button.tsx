import type { ComponentChildren } from "preact";
import { formatPercent } from "../basics/numbers.ts";
import { asOnePress } from "../basics/one_press.ts";
import { cancelSurvey, startSurvey, surveying } from "../selection/survey.ts";
import { Needs } from "./needs.tsx";

/** Starts a survey of the model's own text, or cancels it. As one button, it keeps the focus. */
export function SurveyButton({ children }: { children: ComponentChildren }) {
  const share = surveying.value;
  function onClick() {
    asOnePress();
    (share === null ? startSurvey : cancelSurvey)();
  }
  return (
    <div class="survey-button">
      <Needs ability="write">
        <button type="button" class="button" onClick={onClick}>
          {share === null ? children : "Cancel"}
        </button>
      </Needs>
      {share !== null && (
        <div class="download" data-moving="true">
          <progress aria-label="Survey" value={share} />
          <span>{share < 0.5 ? "Writing" : "Reading"} {formatPercent(share, 0)}</span>
        </div>
      )}
    </div>
  );
}
