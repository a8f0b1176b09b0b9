/** In a narrow window the rail, the stage and the inspector take turns. */

import { linked, oneOf } from "../state/linked.ts";

const NAMES = { rail: "Blocks", stage: "Drawing", inspector: "Inspector" };
type Pane = keyof typeof NAMES;
const PANES = Object.keys(NAMES) as Pane[];

export const pane = linked("pane", "stage", oneOf(...PANES));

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
