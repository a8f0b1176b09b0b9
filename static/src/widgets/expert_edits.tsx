/** Switching an expert off or forcing it, for the followed token or for all. */

import { batch, signal } from "@preact/signals";
import { expert as selected, type Live } from "../selection/inspector.ts";
import { type Found, rerouted, REROUTING } from "../selection/edits/edit.ts";
import { inForce, toggle } from "../selection/edits/state.ts";
import { EditToggle } from "./edit_actions.tsx";
import { Needs } from "./needs.tsx";
import { Options, Range } from "./pickers.tsx";

const WORDS = { ban: "Switch it off", force: "Force it" };

/** What the buttons apply to, once that has been chosen. */
const everyToken = signal<boolean | null>(null);

export function ExpertEdits({ shown, expert }: { shown: Live; expert: number }) {
  const { model, stack, block, position } = shown;
  const target = (every: boolean): Found => (
    { kind: "expert", model, stack, block, expert, token: every ? undefined : position }
  );
  const all = everyToken.value ?? !REROUTING.some((kind) => inForce(rerouted(kind, target(false))));
  const own = target(all);
  function press(kind: typeof REROUTING[number]) {
    const contrary = rerouted(kind === "ban" ? "force" : "ban", own);
    batch(() => {
      // The one shown until one is chosen is the token's first choice, which this changes.
      selected.value = expert;
      everyToken.value = all;
      if (inForce(contrary)) toggle(contrary);
      toggle(rerouted(kind, own));
    });
  }
  return (
    <div class="expert-edits">
      <Range
        label="Expert"
        value={expert}
        max={model.sizes.expert - 1}
        onPick={(at) => (selected.value = at)}
      />
      <Needs ability="edit">
        <Options
          label="For which tokens"
          options={[[true, "For every token"], [false, "For this one alone"]]}
          value={all}
          onPick={(every) => (everyToken.value = every)}
        />
        <div class="edit-actions">
          {REROUTING.map((kind) => (
            <EditToggle
              key={kind}
              edits={rerouted(kind, own)}
              onPress={() => press(kind)}
            >
              {WORDS[kind]}
            </EditToggle>
          ))}
        </div>
      </Needs>
    </div>
  );
}
