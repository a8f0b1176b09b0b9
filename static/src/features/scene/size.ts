import type { Signal } from "@preact/signals";
import { onResize } from "../../widgets/controls/size.ts";
import type { Size } from "./plan/layout.ts";

/** Keeps an element's size in a signal: `null` while it has none. Returns what undoes it. */
export function watchSize(element: Element, size: Signal<Size | null>): () => void {
  const stop = onResize(element, ([{ contentRect: { width, height } }]) => {
    size.value = width && height ? { width, height } : null;
  });

  return () => {
    stop();
    size.value = null;
  };
}
