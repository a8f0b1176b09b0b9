/** The exact value under the pointer. */

import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";

const tip = signal<{ text: string; x: number; y: number } | null>(null);

/** Where the pointer is in its element, from 0 up to but short of 1 each way. */
export function shareOf(event: MouseEvent): [across: number, down: number] {
  const { left, top, width, height } = (event.currentTarget as Element).getBoundingClientRect();
  const inside = (share: number) => Math.max(0, Math.min(share, 1 - 1e-9));
  return [inside((event.clientX - left) / width), inside((event.clientY - top) / height)];
}

const hideTip = () => void (tip.value = null);

export function tipped(describe: (across: number, down: number) => string) {
  const show = (event: PointerEvent) =>
    void (tip.value = { text: describe(...shareOf(event)), x: event.clientX, y: event.clientY });
  return { onPointerMove: show, onPointerDown: show, onPointerLeave: hideTip };
}

export function Tip() {
  useEffect(() => hideTip, []);
  if (!tip.value) return null;
  const { text, x, y } = tip.value;
  // Sliding by its share of the window keeps it inside at both edges.
  const style = {
    left: `${x}px`,
    top: `${y}px`,
    translate: `${-100 * x / innerWidth}% calc(-100% - 12px)`,
  };
  return <div class="inspector-tip" style={style}>{text}</div>;
}
