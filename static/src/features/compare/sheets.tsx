import { sheet } from "../../selection/selection.ts";
import { shown } from "../../selection/shown.ts";
import { CompareSheet } from "./compare_sheet.tsx";
import { DesignSheet } from "./design_sheet.tsx";

export function Sheets() {
  if (sheet.value === "compare") return <CompareSheet />;
  return sheet.value === "design" && shown.value ? <DesignSheet model={shown.value.model} /> : null;
}
