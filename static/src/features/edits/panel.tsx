/** The inspector's Edit mode: a tool, the edits made, and what they do to the answer. */

import { predicts } from "../../model/parts.ts";
import { can, whyNot } from "../../api/backend.ts";
import { Options } from "../../widgets/pickers.tsx";
import type { Live } from "../../selection/inspector.ts";
import { shown as shownSignal } from "../../selection/shown.ts";
import { slots } from "../../widgets/slots.ts";
import { EditList } from "./list.tsx";
import { SideBySide } from "./side_by_side.tsx";
import { tool, TOOLS } from "../../selection/edits/state.ts";
import { AnySlice } from "./tools/any.tsx";
import { SwitchOff } from "./tools/off.tsx";
import { Patch } from "./tools/patch.tsx";
import { Steer } from "./tools/steer.tsx";
import { isBare } from "../../model/task.ts";

const FORMS = {
  off: { name: "Switch off", Tool: SwitchOff },
  steer: { name: "Steer", Tool: Steer },
  patch: { name: "Patch", Tool: Patch },
  any: { name: "Any", Tool: AnySlice },
  sweep: { name: "Sweep", Tool: ({ shown }: { shown: Live }) => <slots.Sweeps shown={shown} /> },
};

export function EditPanel() {
  if (!shownSignal.value?.run) {
    return <p class="section lesson">A blueprint has no numbers to edit. Run a model first.</p>;
  }
  const shown = shownSignal.value as Live;
  // A sweep needs a logit to measure, and a block alone has no second prompt either.
  const offered = TOOLS.filter((each) =>
    each === "sweep"
      ? predicts(shown.model)
      : !isBare(shown.model) || each === "off" || each === "any"
  );
  const open = offered.find((each) => each === tool.value) ?? "off";
  const { Tool } = FORMS[open];
  return (
    <>
      {!can("sweep") && <slots.StoredSweep shown={shown} />}
      {!can("sweep") ? <p class="section footnote not-held">{whyNot("sweep")}</p> : (
        <>
          <div class="edit-tools">
            <Options
              label="Tool"
              options={offered.map((each) => [each, FORMS[each].name])}
              value={open}
              onPick={(own: typeof tool.value) => (tool.value = own)}
            />
          </div>
          <Tool shown={shown} />
        </>
      )}
      <EditList shown={shown} />
      {shown.recipe.edits && <SideBySide shown={shown} />}
    </>
  );
}
