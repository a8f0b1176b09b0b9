import { IconButton } from "../controls/icon.tsx";
import { sheet } from "../state/selection.ts";

export function closeSheet(): void {
  sheet.value = null;
}

export function CloseButton() {
  return <IconButton icon="close" label="Close" title="Close (Esc)" onClick={closeSheet} />;
}
