/** What the page says of itself in a lesson's file. */

import { Icon } from "../../../widgets/controls/icon.tsx";
import { Menu } from "../../../widgets/controls/menu.tsx";
import { shown } from "../../../selection/shown.ts";
import { titleOf } from "../../../selection/lesson/draft.ts";
import { hasTour, inWords, present } from "../../../selection/lesson/state.ts";
import type { Contents } from "../../../api/file/contents.ts";
import { backend } from "../../../api/backend.ts";
import { refusal } from "../../../api/file/refusal.ts";

/** In the model switch's place: the file has other models only where its views do. */
export function ViewSwitch({ file: { lesson } }: { file: Contents }) {
  const name = <span>{shown.value?.model.name}</span>;
  return (
    <nav class="model-switch lesson-views" aria-label="Views">
      {hasTour.value
        ? (
          <Menu
            name="examples"
            title="The lesson's views"
            face={
              <>
                {name} <Icon name="down" />
              </>
            }
          >
            {lesson.views.map((view, at) => (
              <button
                key={at}
                type="button"
                class="choice"
                onClick={() => present(at + 1)}
              >
                <b>{titleOf(view, at)}</b> <small>{inWords(view)}</small>
              </button>
            ))}
          </Menu>
        )
        : name}
    </nav>
  );
}

function About({ file: { release, rounding, licences } }: { file: Contents }) {
  return (
    <>
      <h2>About this file</h2>
      <p>
        exploded {release}{" "}
        ran these models, and kept every intermediate of every run. The file uses no network. To
        change it, load it into exploded with More, Lesson.
      </p>
      <h2>Rounding</h2>
      <p>{rounding ?? "None: every number is the engine's own."}</p>
      <details>
        <summary>Licences of the bundled libraries</summary>
        <pre tabIndex={0}>{licences}</pre>
      </details>
    </>
  );
}

export function FileNotice() {
  const { file } = backend;
  if (!file) return null;
  return (
    <div class={`notice lesson-notice ${refusal.value ? "altered" : ""}`}>
      <p role="status">
        <b>{refusal.value ?? (file.lesson.title || "Saved numbers")}</b>{" "}
        {!refusal.value && "Typing, writing and new edits are off: they need the engine."}
      </p>
      <Menu name="details" face={file.rounding ? "Numbers are rounded" : "About this file"}>
        <About file={file} />
      </Menu>
    </div>
  );
}
