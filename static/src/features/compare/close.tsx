import { IconButton } from "../../widgets/controls/icon.tsx";
import { sheet } from "../../selection/selection.ts";

export function closeSheet(): void {
  sheet.value = null;
}

export function CloseButton() {
  return <IconButton icon="close" label="Close" title="Close (Esc)" onClick={closeSheet} />;
}
