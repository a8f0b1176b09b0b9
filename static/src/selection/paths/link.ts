/** What the whole model's view adds to the selection. Its pair of words and second prompt are shared. */

import { computed } from "@preact/signals";
import type { Cell } from "../../model/cells.ts";
import { linked, oneOf, positive } from "../linked.ts";
import { cells } from "../trace/link.ts";

export const MOST_THREADS = 48;

/** The stage shows every block, in place of the selected one. */
export const wholeModel = linked("whole", false);
/** What makes a thread strong. Patching cuts until there is a second prompt. */
export const rankedBy = linked("by", "cut", oneOf("cut", "patch", "attention", "circuit"));
/** Edges between heads take the threads' place. */
export const showsCircuit = computed(() => wholeModel.value && rankedBy.value === "circuit");
export const threadCount = linked("count", 16, { ...positive(MOST_THREADS), continuous: true });
/** A cell of an attention pattern. `null` leaves the choice to the page. */
export const chosenThread = linked<Cell | "none">("thread", null, {
  parse: (text) => text === "none" ? text : cells.parse(text)?.[0],
  format: (cell) => cell === "none" ? cell : cells.format!([cell]),
});
