import { Icon, IconButton } from "../controls/icon.tsx";
import { Slider } from "../controls/slider.tsx";
import { Toggle } from "../controls/toggle.tsx";
import { showsFlat, trueScale, webglFailed } from "../scene/mode.ts";
import { explode, flat, resetView } from "../state/selection.ts";
import { shown } from "../state/shown.ts";
import { Stats } from "./stats.tsx";

/** Asking for 3D tries WebGL again. */
function choose(isFlat: boolean): void {
  flat.value = isFlat;
  if (!isFlat) webglFailed.value = false;
}

export function Bar() {
  return (
    <footer class="bar">
      <p class="entry">
        <Icon name="up" /> Input enters at block 0
      </p>
      <Toggle
        label="View"
        options={[[false, "3D"], [true, "Flat"]]}
        value={showsFlat.value}
        onPick={choose}
      />
      {!showsFlat.value && !trueScale.value && (
        <>
          <Slider label="Explode" value={explode} max={1} />
          <IconButton icon="reset" label="Reset view" title="Reset view" onClick={resetView} />
        </>
      )}
      {shown.value && <Stats model={shown.value.model} />}
    </footer>
  );
}
