/** The selected thread, and what can be done with it. */

import { asOnePress } from "../../basics/one_press.ts";
import { formatPercent } from "../../basics/numbers.ts";
import { capitalised } from "../../basics/visible.ts";
import { edits, undo } from "../../selection/edits/state.ts";
import { blockWords, entries } from "../../selection/edits/words.ts";
import { chosenThread } from "../../selection/paths/link.ts";
import { behind } from "../../selection/paths/measuring.ts";
import { cutThreads, openBlock, type Picture } from "../../selection/paths/picture.ts";
import { told } from "../../selection/paths/sentences.ts";
import { isAt } from "../../selection/paths/threads.ts";
import { crosses, effectWords } from "../../selection/paths/words.ts";
import { Needs } from "../../widgets/needs.tsx";
import { Said } from "./said.tsx";

/** One layout for a thread and for its edit, so that the button that cuts keeps the focus. */
export function Card({ drawn }: { drawn: Picture }) {
  const { selected: thread, second, answer, shown: { model, run } } = drawn;
  const chosen = chosenThread.value;
  const entry = chosen && chosen !== "none" &&
    entries(model, edits.value, run).find((own) => isAt(own.edits[0], chosen));
  if (!thread && !entry) {
    return drawn.threads.length
      ? <p class="footnote">Select a thread, to follow its path from the tokens to the answer.</p>
      : null;
  }
  const act = (action: () => void) => () => {
    asOnePress();
    if (!behind.value) action();
  };
  return (
    <div class="thread-card" aria-live="polite">
      <header>
        <h3>
          {thread
            ? capitalised(
              `${blockWords(thread)}, ${
                crosses(thread) ? "cross-attention " : ""
              }head ${thread.head}`,
            )
            : "Your edit"}
        </h3>
        {thread && (answer.mode === "effect"
          ? <b data-sign={Math.sign(thread.effect ?? 0)}>{effectWords(thread)}</b>
          : <b>{formatPercent(thread.weight ?? NaN, 0)}</b>)}
      </header>
      <p>
        <Said>
          {thread
            ? told(drawn, thread)
            : `${entry && entry.words}. All else here is measured with that edit.`}
        </Said>
      </p>
      <div class="card-actions">
        {thread && (
          <button
            type="button"
            class="button primary"
            onClick={act(() => openBlock(thread))}
          >
            Open block {thread.block}
          </button>
        )}
        <Needs ability="edit">
          <button
            type="button"
            class="button"
            onClick={entry ? () => undo(entry.edits) : act(() => cutThreads(drawn, [thread!]))}
          >
            {entry ? "Undo it" : second ? "Patch it" : "Cut it"}
          </button>
        </Needs>
      </div>
    </div>
  );
}
