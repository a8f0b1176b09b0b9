/** A lesson, to and from the author's disk. */

import { bytes, posting } from "../api/http.ts";
import { saveFile } from "../text/save.ts";
import { type Lesson, readLesson, written } from "./views.ts";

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

export const load = async (file: File) =>
  readLesson(await file.slice(0, LESSON_BYTES).text(), file.name);
