/** What a lesson's file holds. `exploded_app/lesson/` writes it, and templates/lesson.js opens it. */

import type { Lesson, Recipe, RunSummary } from "../types.ts";

/** Under the path and the query that the REST API gives it. */
export interface Entry {
  path: string;
  query: Record<string, unknown>;
}

export interface Contents {
  lesson: Lesson;
  release: string;
  /** In words. `null` if every number is the engine's own. */
  rounding: string | null;
  licences: string;
  /** One that is not `whole` is never drawn: the file has only what a panel reads of it. */
  runs: { recipe: Recipe; run: RunSummary; whole: boolean }[];
  answers: (Entry & { answer?: unknown; refusal?: string })[];
  tensors: (Entry & { axes: string[]; shape: number[]; blob: string })[];
  unpack(blob: string): Promise<ArrayBuffer>;
  /** Puts a blob's text in the document, as an element of this kind. */
  add(tag: "script", blob: string): Promise<void>;
}

/** `undefined` in the live page. */
export const lessonFile = (globalThis as { lessonFile?: Contents }).lessonFile;

export { NotHeld } from "../abilities.ts";

/** The API's defaults, which one side may spell and the other leave out. */
const UNSAID: Record<string, unknown> = { chat: false, positions: true, index: "" };

/** The same text for the same recipe, of a run or a sweep. */
export const recipeKey = (recipe: object) =>
  JSON.stringify(recipe, (name, value) => {
    if (value === null || value === UNSAID[name] || name === "edits" && !value?.length) return;
    return value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a < b ? -1 : 1))
      : value;
  });
