/** In a narrow window the rail, the stage and the inspector take turns. */

import { pane, PANES } from "../selection/selection.ts";

const NAMES = { rail: "Blocks", stage: "Drawing", inspector: "Inspector" };

export function Panes() {
  return (
    <nav class="panes" aria-label="Panes">
      {PANES.map((each) => (
        <button
          key={each}
          type="button"
          data-pane={each}
          aria-pressed={each === pane.value}
          onClick={() => (pane.value = each)}
        >
          {NAMES[each]}
        </button>
      ))}
    </nav>
  );
}
