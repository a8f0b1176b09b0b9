/** What thickness and colour mean, and what is left out. */

import { firstToken } from "../../state/selection.ts";
import { formatValue } from "../../text/numbers.ts";
import { isWhole, shownGrid } from "../drawing/cells.ts";
import type { Recording } from "../drawing/subject.ts";
import { threadWidth } from "../drawing/threads.ts";
import { CUT_OFF } from "../plan/columns.ts";
import { shortName } from "../plan/layers.ts";
import { camera, drawing, hovered, options } from "../state.ts";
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
  const patch = hovered.value?.patch ??
    drawing.value?.patches.find(({ tensor }) => shortName(tensor) === options.value.part);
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

export function Legends({ recording }: { recording: Recording }) {
  return (
    <div class="stage-legends">
      {recording.tokens.length > 1 && (
        <div class="stage-legend legend-parking">
          <span>Threads to the first token</span>
          <Switch
            label="Threads to the first token"
            choices={["thin", "full", "hidden"]}
            chosen={firstToken}
          />
          <small>{PARKING[firstToken.value]}</small>
        </div>
      )}
      <div class="stage-legend legend-weight">
        <span>Attention weight</span>
        <div class="legend-widths">
          {[0.1, 0.5, 1].map((weight) => (
            <span key={weight}>
              <i style={{ height: `${threadWidth(weight)}px` }} />
              {weight}
            </span>
          ))}
        </div>
        <small>Under {CUT_OFF}: not drawn</small>
      </div>
      <ValueScale />
    </div>
  );
}
