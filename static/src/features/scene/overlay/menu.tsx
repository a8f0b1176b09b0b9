/** The switches that are seldom needed, and saving. */

import { batch } from "@preact/signals";
import { predicts } from "../../../model/parts.ts";
import { Icon } from "../../../widgets/controls/icon.tsx";
import { Toggle } from "../../../widgets/controls/toggle.tsx";
import { can } from "../../../api/backend.ts";
import { BaselineSelect } from "../../../widgets/baseline.tsx";
import { alike } from "../../../selection/baseline.ts";
import { difference } from "../../../selection/edits/state.ts";
import { tintedBy } from "../../../selection/surprise.ts";
import { perform } from "../../../selection/resource.ts";
import { histogram, threads } from "../../../selection/selection.ts";
import { plates, trueScale, webglFailed, webglTrouble } from "../../../selection/scene.ts";
import { setFocus } from "../focus/state.ts";
import { savePng, saveSvg } from "../save.ts";
import { comparing, subject } from "../subject.ts";
import { ParkingSwitch } from "./legends.tsx";
import { Switch } from "./switch.tsx";
import { chancesOf, writes } from "../../../model/task.ts";
import { parkingOf } from "../drawing/weighing.ts";

const MENU = "stage-menu";

/** The other view has its own copy of these tools, which takes the focus over. */
function toggleScale(): void {
  trueScale.value = !trueScale.value;
  requestAnimationFrame(() =>
    document.querySelector<HTMLElement>(`[popovertarget=${MENU}]`)!.focus()
  );
}

function PlateSwitch() {
  function pick(choice: typeof plates.value | null) {
    batch(() => ([plates.value, difference.value] = [choice!, false]));
  }
  return (
    <Toggle
      look="stage-switch"
      label="Plates show"
      options={[["value", "Value"], ["gradient", "Gradient"], ["product", "Value × gradient"]]}
      value={comparing.value ? null : plates.value}
      onPick={pick}
    />
  );
}

export function Tools({ paper }: { paper: boolean }) {
  if (!subject.value) return null;
  const { model, recording, layers } = subject.value;
  const bars = layers.some(({ kind }) => kind === "bars");
  const closing = { popovertarget: MENU, popovertargetaction: "hide" as const };
  return (
    <div class="stage-tools" data-paper={paper}>
      {webglFailed.value && <span role="status">{webglTrouble.value}</span>}
      {trueScale.value && (
        <button
          type="button"
          class="button small"
          onClick={toggleScale}
        >
          Back to the block
        </button>
      )}
      <button type="button" class="button small" popovertarget={MENU}>
        Options <Icon name="down" />
      </button>
      {!trueScale.value && (
        <button
          type="button"
          class="button small focus-in"
          title="Give the selected part the whole stage"
          onClick={() => setFocus(true)}
        >
          Focus
        </button>
      )}
      <div id={MENU} popover="auto" class="popover stage-menu">
        {recording && !trueScale.value && (
          <>
            {predicts(model) && (
              <>
                <span>Plates show</span>
                <PlateSwitch />
              </>
            )}
            {alike.value.length > 0 && can("models") && (
              <>
                <span>Compare with</span>
                <BaselineSelect onPick={() => document.getElementById(MENU)!.hidePopover()} />
              </>
            )}
            {writes(model) && (
              <>
                <span>Tint the tokens by</span>
                <Switch
                  label="Tint the tokens by"
                  choices={["attention", "surprise"]}
                  chosen={tintedBy}
                />
              </>
            )}
            <span>Threads show</span>
            <Switch
              label="Threads show"
              choices={bars ? ["attention", "carried", "effect"] : ["attention", "carried"]}
              chosen={threads}
            />
            {parkingOf(recording) && (
              <>
                <span>To {parkingOf(recording)}</span>
                <ParkingSwitch looks={recording} />
              </>
            )}
            {bars && chancesOf(model) !== "none" && (
              <>
                <span>Bars show</span>
                <Switch
                  label="Histogram"
                  choices={["probabilities", "logits"]}
                  chosen={histogram}
                />
              </>
            )}
          </>
        )}
        <button
          type="button"
          class="button small"
          aria-pressed={trueScale.value}
          onClick={toggleScale}
          {...closing}
        >
          True scale
        </button>
        <button
          type="button"
          class="button small"
          onClick={() => perform(paper ? saveSvg : savePng)}
          {...closing}
        >
          <Icon name="save" /> Save as {paper ? "SVG" : "PNG"}
        </button>
      </div>
    </div>
  );
}
