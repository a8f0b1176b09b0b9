/** The editor's footer: presenting, downloading and loading. */

import { signal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { Icon } from "../../widgets/controls/icon.tsx";
import { Message } from "../../widgets/controls/message.tsx";
import { counted } from "../../basics/numbers.ts";
import {
  lesson,
  losses,
  replaceLesson,
  revise,
  undo,
  unkept,
} from "../../selection/lesson/draft.ts";
import { load, savePage, saveViews } from "./files.ts";
import { present } from "../../selection/lesson/state.ts";
import { type Lesson, MOST } from "../../selection/lesson/views.ts";

const making = signal<AbortController | null>(null);
const outcome = signal<{ text: string; failed?: boolean } | null>(null);
/** Loaded, and waiting to be told whether it joins the present views or takes their place. */
const arrived = signal<Lesson | null>(null);

const fail = ({ message }: Error) => (outcome.value = { text: message, failed: true });

async function download(): Promise<void> {
  making.value = new AbortController();
  const { signal } = making.value;
  outcome.value = null;
  try {
    const size = await savePage(lesson.value, signal);
    outcome.value = { text: `Downloaded, ${(size / 1e6).toFixed(1)} MB. It opens with no server.` };
  } catch (error) {
    if (!signal.aborted) fail(error as Error);
  } finally {
    making.value = null;
  }
}

async function choose({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
  const [file] = input.files!;
  input.value = "";
  outcome.value = arrived.value = null;
  const loaded = file && await load(file).catch((error) => void fail(error));
  if (!loaded) return;
  if (lesson.value.views.length) arrived.value = loaded;
  else replaceLesson(loaded);
}

function Arrival({ loaded }: { loaded: Lesson }) {
  const views = [...lesson.value.views, ...loaded.views];
  const answer = (name: string, act?: () => void) => (
    <button type="button" class="button small" onClick={() => (act?.(), arrived.value = null)}>
      {name}
    </button>
  );
  return (
    <p>
      <span>That file has {counted(loaded.views.length, "view")}.</span>
      {views.length <= MOST.views && answer("Add to mine", () => revise({ views }))}
      {answer("Replace mine", () => replaceLesson(loaded))}
      {answer("Cancel")}
    </p>
  );
}

/** The latest loss. Undoing it brings up the one before. */
function Undo() {
  const loss = losses.value.at(-1);
  if (!loss) return null;
  const fits = (loss.undone(lesson.value).views?.length ?? 0) <= MOST.views;
  return (
    <p>
      <span>
        {loss.what} {!fits && `To undo that would pass the limit of ${MOST.views} views.`}
      </span>
      {fits && <button type="button" class="button small" onClick={undo}>Undo</button>}
    </p>
  );
}

function Status() {
  return (
    <div class="lesson-status" role="status">
      {unkept.value && <p class="failure">{unkept.value}</p>}
      {outcome.value && (
        <p class={outcome.value.failed ? "failure" : undefined}>
          <span>
            <Message text={outcome.value.text} />
          </span>
        </p>
      )}
      {making.value && (
        <p>
          <span>Running and packing each view…</span>
          <button type="button" class="button small" onClick={() => making.value?.abort()}>
            Stop
          </button>
        </p>
      )}
      {arrived.value && <Arrival loaded={arrived.value} />}
      <Undo />
    </div>
  );
}

export function Transfer() {
  const picker = useRef<HTMLInputElement>(null);
  const any = lesson.value.views.length > 0;
  return (
    <footer>
      <Status />
      {any && (
        <div class="lesson-row">
          <button type="button" class="button" onClick={() => present(1)}>
            <Icon name="play" /> Present
          </button>
          <button
            type="button"
            class="button"
            aria-disabled={!!making.value}
            onClick={() => making.value || download()}
          >
            <Icon name="save" /> Download as HTML
          </button>
        </div>
      )}
      <div class="lesson-row">
        <button type="button" class="quiet" onClick={() => picker.current!.click()}>
          Load a lesson…
        </button>
        {any && (
          <button
            type="button"
            class="quiet"
            title="The titles, notes and links, with no numbers"
            onClick={() => saveViews(lesson.value)}
          >
            Save the views as JSON
          </button>
        )}
        <input ref={picker} type="file" accept=".html,.json" hidden onChange={choose} />
      </div>
    </footer>
  );
}
