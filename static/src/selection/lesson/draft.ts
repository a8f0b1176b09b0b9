/** The lesson that is being written. The browser keeps it, and every tab shows the same. */

import { signal } from "@preact/signals";
import { backend, can } from "../../api/backend.ts";
import { type Lesson, readLesson, type View, written } from "./views.ts";

const STORAGE_KEY = "exploded.lesson";
const NO_STORAGE = "This browser does not keep the lesson. Save its views before you leave.";

export const lesson = signal<Lesson>(backend.file?.lesson ?? { title: "", views: [] });

/** Why the browser's copy is not the one on screen. */
export const unkept = signal<string | null>(null);

interface Loss {
  what: string;
  /** Puts back what was lost, and keeps whatever has been done since. */
  undone(now: Lesson): Partial<Lesson>;
}

/** The changes that threw something away, from the first. */
export const losses = signal<Loss[]>([]);

/** With site data blocked, even naming `localStorage` throws. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    unkept.value = null;
    return use(localStorage);
  } catch {
    unkept.value = NO_STORAGE;
  }
}

export function recallDraft(): void {
  if (!can("author")) return;
  function recall() {
    const text = withStorage((storage) => storage.getItem(STORAGE_KEY));
    try {
      if (text) lesson.value = readLesson(text, "The lesson that this browser kept");
    } catch (error) {
      unkept.value = (error as Error).message;
    }
  }
  recall();
  addEventListener("storage", ({ key }) => key === STORAGE_KEY && recall());
}

export function revise(changes: Partial<Lesson>, loss?: Loss): void {
  if (loss) losses.value = [...losses.value, loss];
  lesson.value = { ...lesson.value, ...changes };
  withStorage((storage) => storage.setItem(STORAGE_KEY, JSON.stringify(written(lesson.value))));
}

export function undo(): void {
  const { undone } = losses.value.at(-1)!;
  losses.value = losses.value.slice(0, -1);
  revise(undone(lesson.value));
}

/** A view is the same one however it is reworded or moved. */
const keys = new WeakMap<View, symbol>();
export const keyOf = (view: View) => keys.get(view) ?? keys.set(view, Symbol()).get(view)!;

function changed(views: View[], at: number, changes: Partial<View>): View[] {
  const view = { ...views[at], ...changes };
  keys.set(view, keyOf(views[at]));
  return views.with(at, view);
}

export const titleOf = ({ title }: View, at: number) => title || `View ${at + 1}`;

export function reviseView(at: number, changes: Partial<View>, loss?: Loss): void {
  revise({ views: changed(lesson.value.views, at, changes) }, loss);
}

export function moveView(from: number, to: number): void {
  const { views } = lesson.value;
  revise({ views: views.toSpliced(from, 1).toSpliced(to, 0, views[from]) });
}

export function deleteView(at: number): void {
  const view = lesson.value.views[at];
  revise({ views: lesson.value.views.toSpliced(at, 1) }, {
    what: `Deleted “${titleOf(view, at)}”.`,
    undone: ({ views }) => ({ views: views.toSpliced(at, 0, view) }),
  });
}

export function replaceLink(at: number, link: string): void {
  const view = lesson.value.views[at];
  if (link === view.link) return;
  reviseView(at, { link }, {
    what: `“${titleOf(view, at)}” now shows this view.`,
    undone({ views }) {
      const now = views.map(keyOf).indexOf(keyOf(view));
      // After another tab's change, no view is known to be that one.
      return { views: now < 0 ? [...views, view] : changed(views, now, { link: view.link }) };
    },
  });
}

export function replaceLesson(loaded: Lesson): void {
  const { title, views: own } = lesson.value;
  if (!own.length && !title) return revise(loaded);
  const untouched = new Set(loaded.views.map((view) => JSON.stringify(view)));
  revise(loaded, {
    what: own.length ? "Your views were replaced." : "Your title was replaced.",
    undone: ({ views }) => ({
      title,
      views: [...own, ...views.filter((view) => !untouched.has(JSON.stringify(view)))],
    }),
  });
}
