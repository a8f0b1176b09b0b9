/** Which of a refused recipe's edits are to blame. */

import { streamRun } from "../../api/client.ts";
import type { Recipe } from "../../api/types.ts";
import { explain } from "../faults.ts";
import type { EditRecipe } from "./edit.ts";

/** The server's reason for refusing these edits together, or `null` if it takes them. */
type Attempt = (edits: EditRecipe[]) => Promise<string | null>;

/** Each edit that is refused on top of the good ones before it, by its place. It halves the list. */
export async function blame(edits: EditRecipe[], attempt: Attempt): Promise<Map<number, string>> {
  const unfit = new Map<number, string>();
  async function search(start: number, stop: number): Promise<void> {
    const reason = await attempt(edits.slice(0, stop).filter((_, at) => !unfit.has(at)));
    if (reason === null) return;
    if (stop - start === 1) return void unfit.set(start, reason);
    const middle = Math.floor((start + stop) / 2);
    await search(start, middle);
    await search(middle, stop);
  }
  await search(0, edits.length);
  return unfit;
}

/** Throws if the recipe is refused with no edits too. */
export async function unfitEdits(recipe: Recipe, abort: AbortSignal) {
  const run = (edits?: EditRecipe[]) => streamRun({ ...recipe, edits }, abort);
  await run();
  return blame(recipe.edits!, (edits) =>
    run(edits).then(() => null, (error: Error) => {
      abort.throwIfAborted();
      return explain(error);
    }));
}
