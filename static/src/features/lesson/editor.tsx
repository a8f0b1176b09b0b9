/** Where an author collects views. The page stays usable beside it. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton, type IconName } from "../../widgets/controls/icon.tsx";
import { asOnePress } from "../../basics/one_press.ts";
import { problems } from "../../selection/resource.ts";
import { sheet } from "../../selection/selection.ts";
import { shown, stale } from "../../selection/shown.ts";
import { unlinked } from "../../selection/unlinked.ts";
import {
  deleteView,
  keyOf,
  lesson,
  moveView,
  replaceLink,
  revise,
  reviseView,
  titleOf,
} from "../../selection/lesson/draft.ts";
import { currentLink, editing, inWords, openView } from "../../selection/lesson/state.ts";
import { Check } from "../../widgets/controls/check.tsx";
import { asSaved, canFocus, isInFocus, withFocus } from "./focusing.ts";
import { Transfer } from "./transfer.tsx";
import { MOST, type View } from "../../selection/lesson/views.ts";

/** Why what is on screen cannot be saved. */
function obstacle(): string | undefined {
  if (sheet.value === "compare" || sheet.value === "learn") return;
  if (!shown.value || stale.value && problems.value.length) return "Nothing has run for this view";
  if (shown.value.refusal) return "Undo the edit that is left out first";
  return unlinked.value ?? undefined;
}

function Entry({ view, at, count }: { view: View; at: number; count: number }) {
  const name = titleOf(view, at);

  const tool = (label: string, icon: IconName, off: boolean, act: () => void) => (
    <IconButton
      icon={icon}
      label={`${label}: ${name}`}
      aria-disabled={off}
      title={label}
      onClick={({ currentTarget }) => {
        if (off) return;
        act();
        // A browser drops the focus of an element that is moved or removed.
        const panel = currentTarget.closest<HTMLElement>(".lesson-editor")!;
        requestAnimationFrame(() => (currentTarget.isConnected ? currentTarget : panel).focus());
      }}
    />
  );
  return (
    <li>
      <div class="lesson-row">
        <b>{at + 1}</b>
        <input
          aria-label={`Title of view ${at + 1}`}
          placeholder="Title"
          maxLength={MOST.title}
          value={view.title}
          onInput={({ currentTarget }) => reviseView(at, { title: currentTarget.value })}
        />
        {tool("Move up", "up", at === 0, () => moveView(at, at - 1))}
        {tool("Move down", "lower", at === count - 1, () => moveView(at, at + 1))}
        {tool("Delete", "close", false, () => deleteView(at))}
      </div>
      <textarea
        aria-label={`Note of view ${at + 1}`}
        placeholder="What should they notice?"
        maxLength={MOST.note}
        value={view.note}
        onInput={({ currentTarget }) => reviseView(at, { note: currentTarget.value })}
      />
      <div class="lesson-row">
        <small title={inWords(view)}>{inWords(view)}</small>
        {canFocus(view.link) && (
          <Check
            label="In focus"
            on={isInFocus(view.link)}
            set={(on) => reviseView(at, { link: withFocus(view.link, on) })}
          />
        )}
        <button
          type="button"
          class="button small"
          aria-label={`Show: ${name}`}
          onClick={() => openView(view, { lesson: "on" })}
        >
          Show
        </button>
        <button
          type="button"
          class="button small"
          aria-label={`Replace: ${name}`}
          aria-disabled={!!obstacle()}
          title={obstacle() ?? "Put what is on screen in its place, and keep the words"}
          onClick={() => obstacle() || replaceLink(at, currentLink())}
        >
          Replace
        </button>
      </div>
    </li>
  );
}

export function Editor() {
  const panel = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    panel.current!.focus();
    return () => document.querySelector<HTMLElement>('.header [aria-label="More"]')?.focus();
  }, []);
  const { title, views } = lesson.value;
  const cannot = views.length >= MOST.views
    ? `A lesson has ${MOST.views} views at most`
    : obstacle();
  function add() {
    revise({ views: [...views, { title: "", note: "", link: asSaved(currentLink()) }] });
    requestAnimationFrame(() => {
      const added = panel.current?.querySelector("li:last-child");
      added?.scrollIntoView({ block: "nearest" });
      added?.querySelector("input")?.focus();
    });
  }
  const onClickCapture = ({ target }: Event) =>
    (target as Element).closest("button") && asOnePress();
  function onKeyDown(event: KeyboardEvent) {
    event.stopPropagation();
    if (event.key !== "Escape") return;
    event.preventDefault();
    editing.value = false;
  }
  return (
    <section
      ref={panel}
      class="lesson-editor"
      aria-label="Lesson"
      tabIndex={-1}
      {...{ onKeyDown, onClickCapture }}
    >
      <header class="lesson-row">
        <h2>Lesson</h2>
        <input
          aria-label="The lesson's title"
          placeholder="Its title"
          maxLength={MOST.title}
          value={title}
          onInput={({ currentTarget }) => revise({ title: currentTarget.value })}
        />
        <IconButton icon="close" label="Close the lesson" onClick={() => (editing.value = false)} />
      </header>
      {views.length
        ? (
          <ol>
            {views.map((view, at) => (
              <Entry key={keyOf(view)} {...{ view, at }} count={views.length} />
            ))}
          </ol>
        )
        : (
          <p>
            Save the views that you want to show, each with a note. Present them here, or hand them
            out as one HTML file that needs no server.
          </p>
        )}
      <button
        type="button"
        class="button primary"
        aria-disabled={!!cannot}
        onClick={() => cannot || add()}
      >
        Save this view
      </button>
      {cannot && shown.value && <p role="status">{cannot}.</p>}
      <Transfer />
    </section>
  );
}
