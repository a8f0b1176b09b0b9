/** What circuits add to the selection. Their pairs of prompts are the sweeps'. */

import { linked, positive } from "../linked.ts";

/** As many as the server lists. */
export const MOST_EDGES = 1000;

export const edgeCount = linked<number | null>("edges", null, {
  ...positive(MOST_EDGES),
  continuous: true,
});
/** A head's panel lists the heads whose weights compose with its own. */
export const composing = linked("composes", false);
