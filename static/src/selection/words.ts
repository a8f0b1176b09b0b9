/** What the inspector's views of words add to the selection. Empty leaves the choice to the page. */

import { linked } from "./linked.ts";

/** The text whose merges are shown, in place of the followed word. */
export const built = linked("built", "");
/** The text that two tokenizers split, in place of the prompt, and the second one's model. */
export const comparedText = linked("text", "");
export const secondTokenizer = linked("tokenizer", "");
/** The words on the embedding's map, and a sum of words. */
export const mapped = linked("words", "");
export const summed = linked("sum", "");
