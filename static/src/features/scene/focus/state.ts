/** What is in focus, and the ways in and out of it. */

import { computed, signal } from "@preact/signals";
import { focus } from "../../../selection/scene.ts";
import { shownPart } from "../../../selection/shown.ts";
import { current, subject } from "../subject.ts";
import { castFor } from "./cast.ts";

let latest: string | null = null;

/** A part may need other layers than those that are drawn, so it waits for them. */
export const cast = computed(() => {
  if (current.value || latest === null) latest = shownPart.value;
  return subject.value && castFor(subject.value, latest);
});

/** How often the act has been asked for again. */
export const encores = signal(0);

/** The control that was pressed is put away, so the keyboard goes on from the one that undoes it. */
export function setFocus(on: boolean): void {
  focus.value = on;
  requestAnimationFrame(() =>
    document.querySelector<HTMLElement>(on ? ".focus-out" : ".focus-in")?.focus()
  );
}
