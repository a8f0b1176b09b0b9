/** In the place of the buttons that write, for a model that does not. */

import type { ModelDescription } from "../api/types.ts";
import { can } from "../api/backend.ts";
import { answerWords, PREDICTS_NOTHING } from "../model/roles/answers.ts";
import { isBare, taskOf } from "../model/task.ts";
import { click } from "../selection/selection.ts";
import { shownRun } from "../selection/shown.ts";
import { Toggle } from "../widgets/controls/toggle.tsx";

export function TaskControls({ model }: { model: ModelDescription }) {
  if (isBare(model)) return null;
  if (shownRun.value?.mask && can("type")) {
    return (
      <div class="task">
        <span aria-hidden="true">Click a word to</span>
        <Toggle
          label="Click a word to"
          options={[["mask", "Mask"], ["follow", "Follow"]]}
          value={click.value}
          onPick={(own: typeof click.value) => (click.value = own)}
        />
      </div>
    );
  }
  const task = taskOf(model);
  return (
    <p class="task" title={task === "none" ? PREDICTS_NOTHING : undefined}>
      {task === "none"
        ? "Predicts nothing"
        : task === "masked_token"
        ? "Fills gaps"
        : `${answerWords(model).noun === "label" ? "Labels" : "Scores"} ${
          task === "token_label" ? "each token" : "the text"
        }`}
    </p>
  );
}
