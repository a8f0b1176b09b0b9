/** The centre of the page: the chosen block, taken apart. */

import "./scene.css";

import { histogram } from "../state/selection.ts";
import { shown, stale } from "../state/shown.ts";
import { counted } from "../text/numbers.ts";
import { Canvas } from "./canvas.tsx";
import { Callouts } from "./overlay/callouts.tsx";
import { Labels } from "./overlay/labels.tsx";
import { Legends } from "./overlay/legends.tsx";
import { Switch } from "./overlay/switch.tsx";
import { Tooltip } from "./overlay/tooltip.tsx";
import { subject } from "./recording.ts";
import { viewport } from "./state.ts";

export function Stage() {
  const drawn = subject.value;
  // Without WebGL there is no canvas, and nothing for the legends and switches to speak of.
  const visible = drawn && viewport.value;
  const behind = stale.value || drawn?.source !== shown.value;
  return (
    <section class="stage" aria-label="The block, taken apart" data-behind={behind}>
      <div class="stage-viewport">
        <Canvas />
        <Labels />
      </div>
      <Callouts />
      {visible && (
        <header class="stage-title">
          <h2>Block {drawn.block}</h2>
          <p>{counted(drawn.model.counts.block_parameters, "parameter")}</p>
          {drawn.recording
            ? <Switch label="Histogram" choices={["probabilities", "logits"]} chosen={histogram} />
            : <p>Blueprint: no values</p>}
        </header>
      )}
      {visible && drawn.recording && <Legends recording={drawn.recording} />}
      <Tooltip />
    </section>
  );
}
