import type { Signal } from "@preact/signals";
import type { Size } from "./plan/layout.ts";

/** Keeps an element's size in a signal: `null` while it has none. Returns what undoes it. */
export function watchSize(element: Element, size: Signal<Size | null>): () => void {
  const observer = new ResizeObserver(([{ contentRect: { width, height } }]) => {
    size.value = width && height ? { width, height } : null;
  });
  observer.observe(element);
  return () => {
    observer.disconnect();
    size.value = null;
  };
}
