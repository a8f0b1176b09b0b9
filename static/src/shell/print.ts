import { signal } from "@preact/signals";
import { showTheme, theme } from "../basics/theme.ts";

export const printing = signal(false);

/** Paper gets the light theme. */
export function adaptToPrint(): void {
  addEventListener("beforeprint", () => {
    const before = theme.value;
    printing.value = true;
    showTheme("light");
    addEventListener("afterprint", () => {
      printing.value = false;
      showTheme(before);
    }, { once: true });
  });
}
