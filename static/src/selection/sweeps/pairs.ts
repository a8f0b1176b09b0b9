/** The pairs of prompts that a sweep measures. */

import type { Codec } from "../linked.ts";
import { readRecords, writeRecords } from "../../basics/records.ts";

/** The result is the logit of `word` less that of `rival`, or with none, its log-probability. */
export type Pair = Record<"prompt" | "source" | "word" | "rival", string>;

/** The server's limit. */
export const MOST_PAIRS = 64;

const BLANK: Pair = { prompt: "", source: "", word: "", rival: "" };
const TYPES = Object.fromEntries(Object.keys(BLANK).map((name) => [name, "string"]));

export const pairList: Codec<Pair[]> = {
  format: (pairs) => writeRecords(pairs.map((settings) => ({ words: [], settings }))),
  parse: (text) => readRecords(text, TYPES)?.map(({ settings }) => ({ ...BLANK, ...settings })),
  continuous: true,
};
