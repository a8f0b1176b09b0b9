/** What a lesson's file holds. `exploded_app/lesson/` writes it, and templates/lesson.js opens it. */

import type { Lesson } from "../types.ts";
import type { Named } from "./slices.ts";

export type Query = Record<string, unknown>;

/** What one call of the REST API gives. The `query` of a POST is its body. */
export interface Entry {
  route: string;
  path: string;
  query: Query;
  answer?: unknown;
  /** The answer is the data of this event. */
  event?: string;
  refusal?: string;
  tensor?: Omit<Named, "values"> & { name: string; blob: string };
}

/** As the analysis declares it, in `routes/declaration.py`. */
export interface Rule {
  defaults: Query;
  cut: number | null;
  at_least: string | null;
}

export interface Contents {
  lesson: Lesson;
  release: string;
  /** In words. `null` if every number is the engine's own. */
  rounding: string | null;
  licences: string;
  entries: Entry[];
  rules: Record<string, Rule | undefined>;
  unpack(blob: string): Promise<ArrayBuffer>;
  /** Puts a blob's text in the document, as an element of this kind. */
  add(tag: "script", blob: string): Promise<void>;
}

/** `undefined` in the live page. */
export const lessonFile = (globalThis as { lessonFile?: Contents }).lessonFile;
