import { Icon } from "../controls/icon.tsx";
import { sheet } from "../state/selection.ts";

export function closeSheet(): void {
  sheet.value = null;
}

export function CloseButton() {
  return (
    <button type="button" class="quiet" aria-label="Close" title="Close (Esc)" onClick={closeSheet}>
      <Icon name="close" />
    </button>
  );
}
