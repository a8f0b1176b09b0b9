/** The centre of the page: every block at once. */

import { useEffect } from "preact/hooks";
import { isFree } from "../../selection/keys.ts";
import { showsCircuit } from "../../selection/paths/link.ts";
import { behind, progress, refusal, whyNone } from "../../selection/paths/measuring.ts";
import { picture, selectThread, showWholeModel } from "../../selection/paths/picture.ts";
import { sheet } from "../../selection/selection.ts";
import { Message } from "../../widgets/controls/message.tsx";
import { CircuitStage } from "./circuit/stage.tsx";
import { Tower } from "./tower/tower.tsx";

/** Escape lets go of the thread, and then of the view. */
function leaveByEscape() {
  function onKey(event: KeyboardEvent) {
    if (event.key !== "Escape" || !isFree(event) || sheet.value) return;
    if (picture.value?.selected) selectThread(null);
    else showWholeModel(false);
  }
  addEventListener("keydown", onKey);
  return () => removeEventListener("keydown", onKey);
}

export function WholeModel() {
  useEffect(leaveByEscape, []);
  return showsCircuit.value ? <CircuitStage /> : <Threads />;
}

function Threads() {
  const [drawn, reason] = [picture.value, whyNone.value ?? refusal.value];
  const waiting = progress.value === "measuring"
    ? "Finding the threads…"
    : "Nothing is measured yet.";
  return (
    <section class="whole-model" aria-label="The whole model" data-progress={progress.value}>
      {drawn && (
        <div class="whole-picture" data-behind={behind.value && !reason} data-refused={!!reason}>
          <Tower picture={drawn} />
        </div>
      )}
      {(reason || !drawn) && (
        <p class="whole-nothing" role="status">
          <Message text={reason ?? waiting} />
        </p>
      )}
    </section>
  );
}
