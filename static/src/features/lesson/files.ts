/** A lesson, to and from the author's disk. */

import { bytes, posting } from "../../api/http.ts";
import { saveFile } from "../../basics/save.ts";
import { type Lesson, readLesson, written } from "../../selection/lesson/views.ts";

/** The views stand at the top of a page, which can be far larger. */
const LESSON_BYTES = 2 ** 23;

const stem = ({ title }: Lesson) =>
  title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.slice(0, 8).join("-") ?? "lesson";

/** Gives its size. */
export async function savePage(lesson: Lesson, abort: AbortSignal): Promise<number> {
  const page = await bytes("/api/lessons", posting(written(lesson), "text/html", abort));
  saveFile(`${stem(lesson)}.html`, new Blob([page]));
  return page.byteLength;
}

export function saveViews(lesson: Lesson): void {
  saveFile(`${stem(lesson)}.json`, new Blob([JSON.stringify(written(lesson), null, 2)]));
}

export async function load(file: File): Promise<Lesson> {
  const head = await file.slice(0, LESSON_BYTES).arrayBuffer();
  let text;
  try {
    // As a stream, since the head can end within a character.
    text = new TextDecoder("utf-8", { fatal: true }).decode(head, { stream: true });
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it as UTF-8.`);
  }
  return readLesson(text, file.name);
}
