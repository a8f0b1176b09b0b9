/** The centre of the page: every block at once. */

import { behind, progress, refusal, whyNone } from "../../selection/paths/measuring.ts";
import { picture } from "../../selection/paths/picture.ts";
import { Message } from "../../widgets/controls/message.tsx";
import { Tower } from "./tower/tower.tsx";

export function WholeModel() {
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
