import type { ComponentChildren } from "preact";
import { asOnePress } from "../basics/one_press.ts";
import type { Live } from "../selection/inspector.ts";
import * as sweep from "../selection/sweeps/state.ts";

function Progress({ shown }: { shown: Live }) {
  const { recipe, done } = sweep.progress.value!;
  const total = sweep.sizeOf(shown, recipe)[0] * recipe.pairs.length;
  return (
    <div class="download sweep-progress" data-moving="true">
      <progress aria-label="Sweep" value={done} max={total} />
      <span>{done} of {total} {shown.stack ? "rows" : "blocks"}</span>
    </div>
  );
}

interface Props {
  shown: Live;
  /** Left out, the button submits its form. */
  start?(): void;
  children: ComponentChildren;
}

/** Starts a sweep, or cancels the one under way. It is one button, so that it keeps the focus. */
export function SweepButton({ shown, start, children }: Props) {
  const running = sweep.progress.value !== null;
  const act = running ? sweep.cancel : start;
  function onClick(event: Event) {
    if (!act) return;
    // Cancel is not the form's submission, or Enter in a field would stop the sweep.
    event.preventDefault();
    asOnePress();
    act();
  }
  return (
    <>
      {running && <Progress shown={shown} />}
      <button type="submit" class={act ? "button" : "button primary"} onClick={onClick}>
        {running ? "Cancel" : children}
      </button>
    </>
  );
}
