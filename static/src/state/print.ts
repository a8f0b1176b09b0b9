import { flat } from "./selection.ts";
import { showTheme, theme } from "./theme.ts";

/** Paper gets the flat view in the light theme. */
export function adaptToPrint(): void {
  addEventListener("beforeprint", () => {
    const before = { flat: flat.value, theme: theme.value };
    flat.value = true;
    showTheme("light");
    addEventListener("afterprint", () => {
      flat.value = before.flat;
      showTheme(before.theme);
    }, { once: true });
  });
}
