import { effect } from "@preact/signals";
import { tool } from "../edits/state.ts";
import { mode } from "../inspector.ts";
import { unlinked } from "../unlinked.ts";
import { mapped, swept } from "./state.ts";

/** A link holds the settings, and so no map that was made with others. */
export function noteOutdatedMaps(): void {
  effect(() => {
    const drawn = mode.value === "edit" && tool.value === "sweep" && swept.value;
    unlinked.value = drawn && !mapped.value
      ? "The map is of other settings. Run the sweep again, or choose another tool"
      : null;
  });
}
