/** The ways into a tour. */

import { effect, signal } from "@preact/signals";
import { backend } from "../../api/backend.ts";
import { prompt } from "../../selection/selection.ts";
import { IconButton } from "../../widgets/controls/icon.tsx";
import { Menu } from "../../widgets/controls/menu.tsx";
import { chapter, open, tours } from "./state.ts";

const STORAGE_KEY = "exploded.tour-offered";

/** A link's view, a notebook's frame and a lesson are each about something else. */
function isFirstVisit(): boolean {
  if (location.href.includes("#") || parent !== self || backend.file) return false;
  try {
    const first = !localStorage.getItem(STORAGE_KEY);
    localStorage.setItem(STORAGE_KEY, "yes");
    return first;
  } catch {
    return false; // Site data is blocked, so every visit would seem the first.
  }
}

const offered = signal(false);

/** The offer stands until it is answered, or the user turns to a prompt of their own. */
export function offerTourOnce(): void {
  offered.value = isFirstVisit();
  effect(() => {
    if (chapter.value || prompt.value !== null) offered.value = false;
  });
}

export function TourOffer() {
  if (!offered.value) return null;
  function answer(yes: boolean) {
    document.querySelector<HTMLElement>(".tour-button")!.focus();
    offered.value = false;
    if (yes) open(tours.value[0].chapters[0]);
  }
  return (
    <div class="notice tour-offer">
      <p>
        <b>New to transformers?</b> See how one predicts a word, a step at a time.
      </p>
      <button type="button" class="button small primary" onClick={() => answer(true)}>
        Take the tour
      </button>
      <IconButton icon="close" label="No, thanks" onClick={() => answer(false)} />
    </div>
  );
}

export function TourMenu() {
  return (
    <Menu name="more" look="quiet tour-button" face="Tour">
      {tours.value.map(({ title, about, chapters }) => (
        <button
          key={title}
          type="button"
          class="choice"
          onClick={() => open(chapters[0])}
        >
          <b>{title}</b> <small>{about}</small>
        </button>
      ))}
    </Menu>
  );
}
