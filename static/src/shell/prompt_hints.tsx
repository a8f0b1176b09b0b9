/** By the tokens, what a change of model leaves to say: no task, no answer, and dropped edits. */

import { IconButton } from "../widgets/controls/icon.tsx";
import { can } from "../api/backend.ts";
import { giveTask } from "../selection/actions.ts";
import { droppedEdits } from "../selection/carry.ts";
import { summaryOf } from "../selection/catalogue.ts";
import { promptText } from "../selection/run.ts";
import type { Shown } from "../selection/shown.ts";
import { write } from "../selection/writing.ts";
import { counted } from "../basics/numbers.ts";

/** As `cola sentence:` does: a model knows more tasks than it offers. */
const NAMES_A_TASK = /^\s*(\p{Ll}[\p{L}\d ]{1,40}):/u;

function Tasks({ shown: { model, recipe } }: { shown: Shown }) {
  const tasks = Object.entries(summaryOf(model.id)?.tasks ?? {});
  if (!can("type") || !tasks.length || typeof recipe.prompt !== "string") return null;
  const text = promptText.value;
  const starts = (prefix: string) => text.toLowerCase().startsWith(prefix.trim().toLowerCase());
  if (NAMES_A_TASK.test(text) || tasks.some(([, prefix]) => starts(prefix))) return null;
  return (
    <div class="prompt-hint" role="group" aria-label="Tasks">
      <p>
        <b>{model.name} needs a task</b> before the text.
      </p>
      {tasks.map(([name, prefix]) => (
        <button
          key={name}
          type="button"
          class="button small"
          title={`Put “${prefix}” first`}
          onClick={() => giveTask(prefix)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}

/** A decoder opens on its start token alone, where there is little to see. */
export function Unwritten({ shown: { model, run } }: { shown: Shown }) {
  if (!model.hub_id || !run?.source.length || run.tokens.length > 1 || !can("write")) return null;
  return (
    <div class="unwritten">
      <p>The answer is not written yet.</p>
      <button type="button" class="button small" onClick={() => write(Infinity)}>Write it</button>
    </div>
  );
}

function DroppedEdits() {
  const count = droppedEdits.value;
  if (!count) return null;
  return (
    <div class="prompt-hint" role="status">
      <p>
        <b>Dropped {counted(count, "edit")}</b>{" "}
        that held only for the earlier tokens. The browser's Back returns to{" "}
        {count > 1 ? "them" : "it"}.
      </p>
      <IconButton icon="close" label="Dismiss" onClick={() => (droppedEdits.value = 0)} />
    </div>
  );
}

export function PromptHints({ shown }: { shown: Shown }) {
  return (
    <>
      <Tasks shown={shown} />
      <DroppedEdits />
    </>
  );
}
