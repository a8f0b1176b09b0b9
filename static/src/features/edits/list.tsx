import { useSignal } from "@preact/signals";
import { streamRun } from "../../api/client.ts";
import { Check } from "../../widgets/controls/check.tsx";
import { Message } from "../../widgets/controls/message.tsx";
import { Needs } from "../../widgets/needs.tsx";
import { useLoaded } from "../../widgets/data/loaded.ts";
import { Section } from "../../widgets/section.tsx";
import type { Live } from "../../selection/inspector.ts";
import { hasBaseline } from "../../selection/baseline.ts";
import { wrapping } from "../../selection/run.ts";
import { Undo } from "./band.tsx";
import { asRecipe, type Edit } from "../../selection/edits/edit.ts";
import { Strength } from "../../widgets/fields.tsx";
import { difference, edits, whyLeftOut } from "../../selection/edits/state.ts";
import { entries, takenFrom } from "../../selection/edits/words.ts";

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
      <Strength
        value={dragged.value ?? [edit.value ?? 1].flat()[0]}
        onPick={(by) => (dragged.value = by)}
      />
    </div>
  );
}

/** The prompt can change under a patch, so its word is always named. */
function Taken({ edit, shown: { model, recipe } }: { edit: Edit; shown: Live }) {
  const { source } = asRecipe(edit, wrapping.value, recipe.target);
  const second = { model: recipe.model, ...source };
  const load = (abort?: AbortSignal) => streamRun(second, abort).catch(() => null);
  const loaded = useLoaded({ run: { path: "/api/runs", recipe: second, load } });
  const token = loaded?.run && takenFrom(model, edit, loaded.run);
  return token ? <small class="taken">Takes the values of its {token}</small> : null;
}

export function EditList({ shown }: { shown: Live }) {
  const { model, run, recipe } = shown;
  const listed = entries(model, edits.value, run);
  const note = listed.length > 1 && "applied in order";
  return (
    <Section name="edit-list" title="Edits" note={note}>
      {listed.length === 0 && <p class="lesson">None yet: this is the model as it is.</p>}
      <ol>
        {listed.map((entry, at) => (
          <li key={at}>
            <p>
              {entry.words} <small>{entry.from}</small>
              {whyLeftOut(entry.edits)
                ? (
                  <small class="refusal">
                    Left out. <Message text={whyLeftOut(entry.edits)!} />
                  </small>
                )
                : entry.edits[0].kind === "patch" && entry.edits[0].source !== undefined && (
                  <Taken edit={entry.edits[0]} shown={shown} />
                )}
            </p>
            <Undo entry={entry} />
            {entry.edits[0].kind === "steer" && (
              <Needs ability="edit">
                <SteeringStrength edit={entry.edits[0]} />
              </Needs>
            )}
          </li>
        ))}
      </ol>
      {listed.length > 0 && recipe.edits && !hasBaseline.value && (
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
