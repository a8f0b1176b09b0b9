/** Says, above whatever else is shown, that the run is edited. */

import { Icon } from "../controls/icon.tsx";
import { Message } from "../controls/message.tsx";
import { shown } from "../state/shown.ts";
import { counted } from "../text/numbers.ts";
import { openEditor } from "./actions.tsx";
import { difference, edits, undo } from "./state.ts";
import { entries, type Entry } from "./words.ts";

/** The latest stand in the band, and all of them in the inspector. */
const NAMED = 2;

export function Undo({ entry }: { entry: Entry }) {
  return (
    <button
      type="button"
      class="quiet"
      aria-label={`Undo: ${entry.words}`}
      title="Undo this edit"
      onClick={() => undo(entry.edits)}
    >
      <Icon name="close" />
    </button>
  );
}

export function EditedBand() {
  const { run, refusal } = shown.value ?? {};
  if (!run || !edits.value.length) return null;
  const listed = entries(edits.value, run.tokens);
  return (
    <div class={`notice edited ${refusal ? "failure" : "altered"}`}>
      {refusal
        ? (
          <p role="alert">
            <b>The edits do not fit, so this run has none.</b> <Message text={refusal.message} />
          </p>
        )
        : <b role="status">Edited run</b>}
      <ol>
        {listed.slice(-NAMED).map((entry, at) => (
          <li key={at}>
            <span title={[entry.words, entry.from].join(" ").trim()}>{entry.words}</span>
            <Undo entry={entry} />
          </li>
        ))}
      </ol>
      <button type="button" class="quiet" onClick={() => openEditor()}>
        {listed.length > NAMED ? `All ${counted(listed.length, "edit")}` : "Details"}
      </button>
      {!refusal && (
        <button
          type="button"
          class="button small edit-toggle difference"
          aria-pressed={difference.value}
          title="Colour the drawing by how far each value is from the unedited run's"
          onClick={() => (difference.value = !difference.value)}
        >
          {difference.value && <Icon name="check" />}Colour by difference
        </button>
      )}
      <button type="button" class="button small" onClick={() => undo(edits.value)}>Undo all</button>
    </div>
  );
}
