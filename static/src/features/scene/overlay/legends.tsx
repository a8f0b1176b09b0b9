/** What thickness and colour mean, and what is left out. */

import { firstToken } from "../../../selection/selection.ts";
import { formatValue } from "../../../basics/numbers.ts";
import { capitalised } from "../../../basics/visible.ts";
import { isWhole, shownGrid } from "../drawing/cells.ts";
import { formatFixed, formatSmall, isHuge } from "../drawing/figures.ts";
import { QUANTITIES, slopeTitle } from "../drawing/slope.ts";
import type { Looks } from "../drawing/subject.ts";
import { keyOf, showsAttention } from "../drawing/key.ts";
import { camera, drawing, hit, options } from "../state.ts";
import { slopeLacking, subject } from "../subject.ts";
import { Switch } from "./switch.tsx";
import { parkingOf } from "../drawing/weighing.ts";

const PARKING = "Idle heads park there. Those threads still count, and Options shows them in full.";

const RANGES =
  "Each plate has its own range, which holds at least 98% of a typical token's values; " +
  "the rest are clipped. Hover over a cell for its exact value.";

const changesFrom = (ofModels?: boolean) =>
  `The difference from the ${ofModels ? "baseline model's run" : "run without edits"}. ` +
  "Each plate has its own range, and from afar a cell " +
  "shows the greatest change under it. Logits show the change in log-probability, since moving " +
  "all of them alike moves no chance. Hover over a cell for the exact difference.";

const SLOPES =
  "Each plate has its own range, which holds at least 98% of its strongest token's cells. From " +
  "afar a cell shows the greatest under it, and a blank one is 0. Threads and bars show what they " +
  "always do. Hover over a cell for its exact number.";

/** The ends are in figures for the plate under the pointer, or else for the selected one. */
function ValueScale({ looks: { before, slope, ofModels } }: { looks: Looks }) {
  const changes = !!before;
  const under = hit.value?.patch ??
    drawing.value?.patches.find(({ part }) => part === options.value.part);
  const unchanged = (changes || slope) && !drawing.value?.patches
    .some(({ tensor, values }) => tensor === under?.tensor && values.some(Boolean));
  const patch = unchanged ? undefined : under;
  const name = slope ? capitalised(QUANTITIES[slope.quantity]) : changes ? "Change" : "Value";
  const title = slope
    ? `Clipped ${QUANTITIES[slope.quantity]}`
    : changes
    ? "Change, clipped. Blank: none"
    : null;
  const note = slope ? `of ${slope.of}` : slopeLacking.value;
  const broken = drawing.value?.patches.some(({ finite }) => finite === false);
  const whole = subject.value!.layers[0].printed ||
    (patch && isWhole(patch, shownGrid(patch, camera.value!.view.zoom)));
  const ticks = patch
    ? [-1, 0, 1].map((side) => patch.centre + side * patch.range)
      .map((tick) =>
        slope ? formatSmall(tick) : isHuge(tick) ? formatFixed(tick) : formatValue(tick)
      )
    : changes
    ? ["less", "0", "more"]
    : ["negative", "0", "positive"];
  return (
    <div
      class="stage-legend legend-value"
      title={slope ? `${slopeTitle(slope)}. ${SLOPES}` : changes ? changesFrom(ofModels) : RANGES}
    >
      {broken
        ? (
          <span>
            {name}. <i class="legend-broken" /> NaN or ∞
          </span>
        )
        : <span>{title ?? `Value: ${whole ? "clipped at the ends" : "sampled and clipped"}`}</span>}
      <div>
        {note && <p>{note}</p>}
        <div class="legend-ramp" />
      </div>
      <div class="legend-ticks">{ticks.map((tick, key) => <span key={key}>{tick}</span>)}</div>
    </div>
  );
}

export function ParkingSwitch({ looks }: { looks: Looks }) {
  return (
    <Switch
      label={`Threads to ${parkingOf(looks)}`}
      choices={["thin", "full", "hidden"]}
      chosen={firstToken}
    />
  );
}

/** What is done to the threads on which idle heads park, if anything is. */
function parkingNote(looks: Looks, signed: boolean) {
  const thinned = !signed && !looks.carried;
  const parks = showsAttention(subject.value!) && !subject.value!.trace && looks.tokens.length > 1;
  const done = firstToken.value === "hidden" || firstToken.value === "thin" && thinned;
  return parks && done && parkingOf(looks) && `To ${parkingOf(looks)}: ${firstToken.value}`;
}

export function Legends({ looks }: { looks: Looks }) {
  const { title, ticks, cut, signs } = keyOf(looks, subject.value!);
  const parking = parkingNote(looks, !!signs);
  return (
    <div class="stage-legends">
      <div class="stage-legend legend-weight">
        <span>{title}</span>
        {signs && (
          <div class="legend-widths legend-signs" title={signs.title}>
            {["positive", "negative"].map((sign, at) => (
              <span key={sign}>
                <i style={{ height: "3px", background: `var(--${sign})` }} />
                {signs.words[at]}
              </span>
            ))}
          </div>
        )}
        <div class="legend-widths">
          {ticks.map(({ width, text }) => (
            <span key={width}>
              <i style={{ height: `${width}px` }} />
              {text}
            </span>
          ))}
        </div>
        <small>{cut}</small>
        {parking && <small class="legend-parking" title={PARKING}>{parking}</small>}
      </div>
      <ValueScale looks={looks} />
    </div>
  );
}
