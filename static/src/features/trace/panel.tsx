/** The inspector's second mode. */

import { predicts } from "../../model/parts.ts";
import { Needs } from "../../widgets/needs.tsx";
import { type PanelProps, traceView } from "../../selection/inspector.ts";
import { perform } from "../../selection/resource.ts";
import { CellView } from "./cell_view.tsx";
import { openTrace } from "../../selection/trace/starts.ts";
import { askingWhy, askWhy, steps } from "../../selection/trace/state.ts";
import { WhyView } from "./why/why.tsx";
import { answerWords } from "../../model/roles/answers.ts";

export function TracePanel({ shown, part }: PanelProps) {
  const word = askingWhy.value;
  const View = word ? WhyView : CellView;
  const resume = () =>
    steps.value.length ? (traceView.value = "cell") : perform(() => openTrace(shown, part));
  return (
    <>
      <h2 class="trace-views">
        <Needs ability="trace" unless={steps.value.length > 0}>
          <button type="button" aria-pressed={!word} onClick={resume}>Trace a number</button>
        </Needs>
        {predicts(shown.model) && (
          <button
            type="button"
            aria-pressed={word}
            onClick={() => askWhy()}
          >
            Why this {answerWords(shown.model).noun}
          </button>
        )}
      </h2>
      <div key={shown.model.id} class="sections">
        <View {...{ shown, part }} />
      </div>
    </>
  );
}
