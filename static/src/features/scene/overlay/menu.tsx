/** The switches that are seldom needed, and saving. */

import { Icon } from "../../../widgets/controls/icon.tsx";
import { perform } from "../../../selection/resource.ts";
import { histogram, threads } from "../../../selection/selection.ts";
import { trueScale, webglFailed, webglTrouble } from "../../../selection/scene.ts";
import { savePng, saveSvg } from "../save.ts";
import { subject } from "../subject.ts";
import { ParkingSwitch } from "./legends.tsx";
import { Switch } from "./switch.tsx";

const MENU = "stage-menu";

/** The other view has its own copy of these tools, which takes the focus over. */
function toggleScale(): void {
  trueScale.value = !trueScale.value;
  requestAnimationFrame(() =>
    document.querySelector<HTMLElement>(`[popovertarget=${MENU}]`)!.focus()
  );
}

export function Tools({ paper }: { paper: boolean }) {
  if (!subject.value) return null;
  const { recording, layers } = subject.value;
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
      <div id={MENU} popover="auto" class="popover stage-menu">
        {recording && !trueScale.value && (
          <>
            <span>Threads show</span>
            <Switch
              label="Threads show"
              choices={bars ? ["attention", "carried", "effect"] : ["attention", "carried"]}
              chosen={threads}
            />
            {recording.mask && (
              <>
                <span>To the first token</span>
                <ParkingSwitch />
              </>
            )}
            {bars && (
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
