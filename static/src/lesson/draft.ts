/** The lesson that is being written. The browser keeps it, and every tab shows the same. */

import { signal } from "@preact/signals";
import { lessonFile } from "./file/contents.ts";
import { type Lesson, readLesson, type View, written } from "./views.ts";

const STORAGE_KEY = "exploded.lesson";
const NO_STORAGE = "This browser does not keep the lesson. Save its views before you leave.";

export const lesson = signal<Lesson>(lessonFile?.lesson ?? { title: "", views: [] });

/** Why the browser's copy is not the one on screen. */
export const unkept = signal<string | null>(null);

/** The last change that threw something away, with the lesson as it was. */
export const undoable = signal<{ what: string; before: Lesson } | null>(null);

export function recallDraft(): void {
  if (lessonFile) return;
  function recall() {
    try {
      const text = localStorage.getItem(STORAGE_KEY);
      if (text !== null) lesson.value = readLesson(text, "The lesson that this browser kept");
    } catch (error) {
      unkept.value = error instanceof DOMException ? NO_STORAGE : (error as Error).message;
    }
  }
  recall();
  addEventListener("storage", ({ key }) => {
    if (key !== STORAGE_KEY) return;
    undoable.value = null;
    recall();
  });
}

/** Say what is `lost`, and the change can be undone until the next. */
export function revise(changes: Partial<Lesson>, lost?: string): void {
  undoable.value = lost ? { what: lost, before: lesson.value } : null;
  lesson.value = { ...lesson.value, ...changes };
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(written(lesson.value)));
    unkept.value = null;
  } catch {
    unkept.value = NO_STORAGE;
  }
}

export function reviseView(at: number, changes: Partial<View>, lost?: string): void {
  const { views } = lesson.value;
  revise({ views: views.with(at, { ...views[at], ...changes }) }, lost);
}

export function moveView(from: number, to: number): void {
  const { views } = lesson.value;
  revise({ views: views.toSpliced(from, 1).toSpliced(to, 0, views[from]) });
}

export const titleOf = ({ title }: View, at: number) => title || `View ${at + 1}`;
