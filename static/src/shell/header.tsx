import { accessToken } from "../api/http.ts";
import { address } from "../api/routes.ts";
import { Icon } from "../widgets/controls/icon.tsx";
import { Menu } from "../widgets/controls/menu.tsx";
import { backend, can, whyNot } from "../api/backend.ts";
import { Needs } from "../widgets/needs.tsx";
import { LearnButton, LearnPrompt } from "../features/learn/entry.tsx";
import { openLearn } from "../features/learn/opening.ts";
import { learning } from "../selection/learn/link.ts";
import { ViewSwitch } from "../features/lesson/file/frame.tsx";
import { editing, hasTour, present, presented, stopPresenting } from "../selection/lesson/state.ts";
import { sheet } from "../selection/selection.ts";
import { shown, shownRun } from "../selection/shown.ts";
import { asOnePress } from "../basics/one_press.ts";
import { switchTheme, theme } from "../basics/theme.ts";
import { greedy, pause, playing, stopped, write } from "../selection/writing.ts";
import { TourMenu } from "../features/tour/entry.tsx";
import { ModelSwitch } from "./model_switch.tsx";
import { Prompt } from "./prompt.tsx";
import { Settings } from "./settings.tsx";
import { writes } from "../model/task.ts";
import { TaskControls } from "./task_controls.tsx";

function WriteButtons() {
  // Not `disabled`, which would drop the keyboard's focus when the text ends.
  const off = whyNot("write");
  const cannot = !!off || !shownRun.value || stopped.value !== null;
  return (
    <div class="write-buttons">
      <button
        type="button"
        class="button primary"
        aria-disabled={cannot}
        title={off ?? (stopped.value === "context"
          ? "The context is full"
          : greedy.value
          ? "Write the likeliest token"
          : "Draw one token")}
        onClick={() => cannot || write(1)}
      >
        Next token <Icon name="right" />
      </button>
      <button
        type="button"
        class="button square"
        aria-disabled={cannot}
        aria-label={playing.value ? "Pause" : "Play"}
        title={off ?? (playing.value ? "Pause" : "Keep writing")}
        onClick={() => {
          asOnePress();
          if (playing.value) pause();
          else if (!cannot) write(Infinity);
        }}
      >
        <Icon name={playing.value ? "pause" : "play"} />
      </button>
      <Menu name="settings" label="Settings" title={off} face={<Icon name="settings" />}>
        <Settings />
      </Menu>
    </div>
  );
}

function ThemeSwitch() {
  const label = `Switch to the ${theme.value === "dark" ? "light" : "dark"} theme`;
  return (
    <button type="button" class="quiet" aria-label={label} title={label} onClick={switchTheme}>
      <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="6.5" />
        <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
      </svg>
    </button>
  );
}

/** In a lesson's file, the tour is the lesson's own. */
function TourButton() {
  if (!backend.file) return <TourMenu />;
  return hasTour.value && (
    <button
      type="button"
      class="quiet"
      aria-pressed={!!presented.value}
      onClick={() => presented.value ? stopPresenting() : present(1)}
    >
      Tour
    </button>
  );
}

const compare = () => (sheet.value = "compare");

function More() {
  return (
    <Menu name="more" label="More" face={<Icon name="more" />}>
      <button type="button" class="choice" onClick={compare}>
        <b>Compare</b> <small>Designs side by side</small>
      </button>
      <button type="button" class="choice" onClick={() => (sheet.value = "design")}>
        <b>Build your own</b> <small>Choose the sizes, and see what they cost</small>
      </button>
      <button type="button" class="choice" onClick={openLearn}>
        <b>Learn</b> <small>Watch a small transformer train</small>
      </button>
      <button type="button" class="choice" onClick={() => (editing.value = true)}>
        <b>Lesson</b> <small>Save views with notes, and hand them out as one file</small>
      </button>
      <a class="choice" href={address("/docs", { token: accessToken })} target="_blank">
        <b>REST API</b> <small>Every number here, for your own programs</small>
      </a>
    </Menu>
  );
}

export function Header() {
  return (
    <header class="header">
      <h1 class="brand">
        <svg viewBox="0 0 20 22" aria-hidden="true">
          <path d="M10 1.5l8 4.2-8 4.2-8-4.2zM2 15.5l8 4.5 8-4.5" />
          <path d="M2 10.5l8 4.5 8-4.5" stroke="var(--selection)" />
        </svg>
        <span>exploded</span>
      </h1>
      <div class="header-input">
        {backend.file ? <ViewSwitch file={backend.file} /> : (
          <>
            <ModelSwitch />
            <button type="button" class="quiet roomy" onClick={compare}>Compare</button>
          </>
        )}
        {learning.value ? <LearnPrompt /> : <Prompt />}
      </div>
      <div class="header-actions">
        {learning.value
          ? null
          : shown.value && !writes(shown.value.model)
          ? <TaskControls model={shown.value.model} />
          : (
            <Needs ability="write">
              <WriteButtons />
            </Needs>
          )}
        <div class="header-links">
          <LearnButton />
          <TourButton />
          <ThemeSwitch />
          {can("author") && <More />}
        </div>
      </div>
    </header>
  );
}
