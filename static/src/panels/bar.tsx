import { Icon } from "../controls/icon.tsx";
import { Slider } from "../controls/slider.tsx";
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
      <div class="segments" role="group" aria-label="View">
        {[false, true].map((isFlat) => (
          <button
            key={isFlat}
            type="button"
            aria-pressed={showsFlat.value === isFlat}
            onClick={() => choose(isFlat)}
          >
            {isFlat ? "Flat" : "3D"}
          </button>
        ))}
      </div>
      {!showsFlat.value && !trueScale.value && (
        <>
          <Slider label="Explode" value={explode} max={1} />
          <button
            type="button"
            class="quiet"
            aria-label="Reset view"
            title="Reset view"
            onClick={resetView}
          >
            <Icon name="reset" />
          </button>
        </>
      )}
      {shown.value && <Stats model={shown.value.model} />}
    </footer>
  );
}
