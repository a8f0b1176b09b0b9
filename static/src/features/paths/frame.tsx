/** What a drawing of every block scrolls in. The rail lines up with it. */

import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { perform } from "../../selection/resource.ts";
import { alignment } from "../../widgets/alignment.ts";
import { IconButton } from "../../widgets/controls/icon.tsx";
import { onResize } from "../../widgets/controls/size.ts";
import { savePaper } from "../../widgets/diagram/save.ts";
import { Tip } from "../../widgets/marks/tip.tsx";

export interface Room {
  /** Of the stage. */
  size: { width: number; height: number };
  scrolled: number;
}

export function Frame({ children }: { children(room: Room): ComponentChildren }) {
  const frame = useRef<HTMLDivElement>(null);
  const [size, scrolled] = [useSignal<Room["size"] | null>(null), useSignal(0)];
  useLayoutEffect(() => {
    const stop = onResize(frame.current!, ([{ contentRect: { width, height } }]) => {
      size.value = width && height
        ? { width: Math.floor(width), height: Math.floor(height) }
        : null;
    });
    return () => {
      stop();
      alignment.value = null;
    };
  }, []);
  return (
    <div
      ref={frame}
      class="whole-tower"
      onScroll={({ currentTarget }) => scrolled.value = currentTarget.scrollTop}
    >
      {size.value && children({ size: size.value, scrolled: scrolled.value })}
      <Tip />
    </div>
  );
}

export const SaveButton = ({ stem, x, y }: { stem: string; x: number; y: number }) => (
  <span class="whole-save" style={{ left: `${x}px`, top: `${y}px` }}>
    <IconButton
      icon="save"
      label="Save as SVG"
      title="Save as SVG"
      onClick={() =>
        perform(() =>
          savePaper(stem)
        )}
    />
  </span>
);
