import { useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

/** An element's height in pixels, kept up to date. */
export function useHeight(element: RefObject<HTMLElement | null>): number {
  const height = useSignal(0);
  useLayoutEffect(() => {
    const measure = () => (height.value = element.current!.clientHeight);
    const observer = new ResizeObserver(measure);
    observer.observe(element.current!);
    measure();
    return () => observer.disconnect();
  }, []);
  return height.value;
}
