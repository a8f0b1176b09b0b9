import { shown } from "../state/shown.ts";
import { EditActions } from "./actions.tsx";

export function EditPanel() {
  return <EditActions target={{ kind: "block", block: shown.value!.block }} />;
}
