/** What thickness and colour mean, and what is left out. */

import { firstToken } from "../../state/selection.ts";
import { formatValue } from "../../text/numbers.ts";
import { isWhole, shownGrid } from "../drawing/cells.ts";
import type { Looks } from "../drawing/subject.ts";
import { threadKey } from "../drawing/threads.ts";
import { camera, drawing, hit, options } from "../state.ts";
import { Switch } from "./switch.tsx";

const PARKING = {
  thin: "Idle heads park there",
  full: "Idle heads park there",
  hidden: "Hidden, but they still count",
};

const RANGES =
  "Each plate has its own range, which holds at least 98% of a typical token's values; " +
  "the rest are clipped. Hover over a cell for its exact value.";

/** The ends are in figures for the plate under the pointer, or else for the selected one. */
function ValueScale() {
  const patch = hit.value?.patch ??
    drawing.value?.patches.find(({ part }) => part === options.value.part);
  const whole = patch && isWhole(patch, shownGrid(patch, camera.value!.view.zoom));
  const ticks = patch
    ? [-1, 0, 1].map((side) => formatValue(patch.centre + side * patch.range))
    : ["negative", "0", "positive"];
  return (
    <div class="stage-legend legend-value" title={RANGES}>
      <span>Value: {whole ? "clipped at the ends" : "sampled and clipped"}</span>
      <div class="legend-ramp" />
      <div class="legend-ticks">{ticks.map((tick, key) => <span key={key}>{tick}</span>)}</div>
    </div>
  );
}

export function ParkingSwitch() {
  return (
    <Switch
      label="Threads to the first token"
      choices={["thin", "full", "hidden"]}
      chosen={firstToken}
    />
  );
}

export function Legends({ looks }: { looks: Looks }) {
  const { title, ticks, cut } = threadKey(looks);
  const unthinned = looks.carried && firstToken.value === "thin";
  return (
    <div class="stage-legends">
      {looks.tokens.length > 1 && (
        <div class="stage-legend legend-parking">
          <span>Threads to the first token</span>
          <ParkingSwitch />
          <small>{unthinned ? "As thin as what they carry" : PARKING[firstToken.value]}</small>
        </div>
      )}
      <div class="stage-legend legend-weight">
        <span>{title}</span>
        <div class="legend-widths">
          {ticks.map(({ width, text }) => (
            <span key={width}>
              <i style={{ height: `${width}px` }} />
              {text}
            </span>
          ))}
        </div>
        <small>{cut}</small>
      </div>
      <ValueScale />
    </div>
  );
}
