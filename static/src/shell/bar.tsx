import { Icon, IconButton } from "../widgets/controls/icon.tsx";
import { Slider } from "../widgets/controls/slider.tsx";
import { Toggle } from "../widgets/controls/toggle.tsx";
import { PathsControls, ScopeSwitch } from "../features/paths/bar.tsx";
import { wholeModel } from "../selection/paths/link.ts";
import { showsFlat, trueScale, webglFailed } from "../selection/scene.ts";
import { explode, flat, resetView } from "../selection/selection.ts";
import { shown } from "../selection/shown.ts";
import { Stats } from "./stats.tsx";

/** Asking for 3D tries WebGL again. */
function choose(isFlat: boolean): void {
  flat.value = isFlat;
  if (!isFlat) webglFailed.value = false;
}

function BlockControls() {
  return (
    <>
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
    </>
  );
}

export function Bar() {
  return (
    <footer class="bar">
      <p class="entry">
        <Icon name="up" /> Input enters at block 0
      </p>
      <ScopeSwitch />
      {wholeModel.value ? <PathsControls /> : <BlockControls />}
    </footer>
  );
}
