import { useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

/** Calls `measure` before the next paint, and after each change of size. Returns what undoes it. */
export function onResize(element: Element, measure: ResizeObserverCallback): () => void {
  const observer = new ResizeObserver(measure);
  observer.observe(element);
  return () => observer.disconnect();
}

/** An element's height in pixels, kept up to date. */
export function useHeight(element: RefObject<HTMLElement | null>): number {
  const height = useSignal(0);
  useLayoutEffect(() => {
    const measure = () => (height.value = element.current!.clientHeight);
    measure();
    return onResize(element.current!, measure);
  }, []);
  return height.value;
}

/** Its width and its height. Both are 0 until it is laid out. */
export function useSize(element: RefObject<HTMLElement | null>) {
  const size = useSignal({ width: 0, height: 0 });
  useLayoutEffect(() =>
    onResize(element.current!, ([{ contentRect: { width, height } }]) => {
      size.value = { width, height };
    }), []);
  return size.value;
}
