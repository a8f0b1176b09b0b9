import { useSignal } from "@preact/signals";
import { Check } from "../controls/check.tsx";
import { Message } from "../controls/message.tsx";
import { EngineOnly } from "../lesson/engine_only.tsx";
import { Section } from "../panels/inspector/section.tsx";
import type { Live } from "../panels/inspector/state.ts";
import { Undo } from "./band.tsx";
import type { Edit } from "./edit.ts";
import { Strength } from "./fields.tsx";
import { difference, edits, whyLeftOut } from "./state.ts";
import { entries } from "./words.ts";

/** It runs the model when the slider is let go, so that a drag is one step back. */
function SteeringStrength({ edit }: { edit: Edit }) {
  const dragged = useSignal<number | null>(null);
  function apply() {
    const value = dragged.value ?? edit.value;
    edits.value = edits.value.map((each) => (each === edit ? { ...edit, value } : each));
    dragged.value = null;
  }
  return (
    <div onChange={apply}>
      <Strength value={dragged.value ?? edit.value ?? 1} onPick={(by) => (dragged.value = by)} />
    </div>
  );
}

export function EditList({ shown: { run, recipe } }: { shown: Live }) {
  const listed = entries(edits.value, run);
  const note = listed.length > 1 && "applied in order";
  return (
    <Section name="edit-list" title="Edits" note={note}>
      {listed.length === 0 && <p class="lesson">None yet: this is the model as it is.</p>}
      <ol>
        {listed.map((entry, at) => (
          <li key={at}>
            <p>
              {entry.words} <small>{entry.from}</small>
              {whyLeftOut(entry.edits) && (
                <small class="refusal">
                  Left out. <Message text={whyLeftOut(entry.edits)!} />
                </small>
              )}
            </p>
            <Undo entry={entry} />
            {entry.edits[0].kind === "steer" && (
              <EngineOnly what="A new edit">
                <SteeringStrength edit={entry.edits[0]} />
              </EngineOnly>
            )}
          </li>
        ))}
      </ol>
      {listed.length > 0 && recipe.edits && (
        <Check
          label="Colour by difference"
          hint="The drawing shows how far the change spreads"
          on={difference.value}
          set={(on) => (difference.value = on)}
        />
      )}
    </Section>
  );
}
