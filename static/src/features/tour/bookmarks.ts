/** What the tour has to give back. The address holds it, so that it outlasts a reload. */

import type { Signal } from "@preact/signals";
import { anyText, linked, readLink, writeLink } from "../../selection/linked.ts";

export const beforeTour = linked("before_tour", null, anyText);
export const beforeExperiment = linked("before_experiment", null, anyText);

type Bookmark = Signal<string | null>;

/** No bookmark holds these. The lesson's panel is opened and closed by the user alone. */
const APART = ["tour", "before_tour", "before_experiment", "lesson", "slide"];

/** Note the selection, unless it is noted already. */
export function mark(bookmark: Bookmark): void {
  const link = writeLink();
  APART.forEach((name) => link.delete(name));
  bookmark.value ??= String(link);
}

/** Go back to what was noted. The fields that are `kept` stay as they are. */
export function returnTo(bookmark: Bookmark, ...kept: string[]): void {
  mark(bookmark);
  const now = [...writeLink()].filter(([name]) => name === "lesson" || kept.includes(name));
  const then = [...new URLSearchParams(bookmark.value!)].filter(([name]) => !APART.includes(name));
  readLink(new URLSearchParams([...now, ...then]));
}
