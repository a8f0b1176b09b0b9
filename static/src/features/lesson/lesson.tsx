/** What a lesson adds to the page: its editor, and its caption. */

import { Slider } from "../../widgets/controls/slider.tsx";
import { focus, showsFlat, trueScale } from "../../selection/scene.ts";
import { explode, sheet } from "../../selection/selection.ts";
import { shown } from "../../selection/shown.ts";
import { Caption } from "../../widgets/caption.tsx";
import { lesson, titleOf } from "../../selection/lesson/draft.ts";
import { learning } from "../../selection/learn/link.ts";
import { Editor } from "./editor.tsx";
import { can } from "../../api/backend.ts";
import { refusal } from "../../api/file/refusal.ts";
import {
  covered,
  editing,
  present,
  presented,
  slide,
  stopPresenting,
} from "../../selection/lesson/state.ts";

function Notes() {
  const { views } = lesson.value;
  const staged = !covered.value && !learning.value;
  const explodes = staged && !(showsFlat.value || trueScale.value || focus.value);
  return (
    <Caption
      number={slide}
      titles={views.map(titleOf)}
      turnTo={present}
      leave={stopPresenting}
      look="notes"
      refocus={staged ? () => focus.value = true : undefined}
      action={
        <>
          {/* The caption takes the place of the line that names it. */}
          {sheet.value !== "compare" && !learning.value && (
            <b class="lesson-model">{shown.value?.model.name}</b>
          )}
          {explodes && <Slider label="Explode" value={explode} max={1} />}
        </>
      }
    >
      {/* All take up their room, so that the stage is still between views. */}
      {views.map((view, at) => <p key={at} data-current={view === presented.value}>{view.note}</p>)}
    </Caption>
  );
}

/** Each modal dialog has one too, since it covers the page's. */
export function LessonLayer({ inDialog = false }: { inDialog?: boolean }) {
  if (inDialog !== covered.value) return null;
  return (
    <>
      {inDialog && refusal.value && <p class="notice altered" role="status">{refusal.value}</p>}
      {presented.value && <Notes />}
      {editing.value && <Editor />}
    </>
  );
}

/** For the comparison, which covers the page's own menu. */
export function LessonButton() {
  if (!can("author") || !lesson.value.views.length && !editing.value) return null;
  return (
    <button
      type="button"
      class="button"
      aria-pressed={editing.value}
      onClick={() => (editing.value = !editing.value)}
    >
      Lesson
    </button>
  );
}
