import { difference } from "../../selection/edits/state.ts";
import { Icon } from "../../widgets/controls/icon.tsx";

export function DifferenceToggle({ from }: { from: string }) {
  return (
    <button
      type="button"
      class="button small edit-toggle difference"
      aria-pressed={difference.value}
      title={`Colour the drawing by how far each value is from ${from}`}
      onClick={() => (difference.value = !difference.value)}
    >
      {difference.value && <Icon name="check" />}Colour by difference
    </button>
  );
}
