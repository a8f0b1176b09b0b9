/** A long prompt's strip holds only the chips around those in view. */

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Token } from "../api/types.ts";
import { onResize } from "../widgets/controls/size.ts";
import { within } from "../selection/choose.ts";

const MOST_CHIPS = 256;
/** The window moves in such steps, and before the view comes this near to its edge. */
const STEP = 32;

export function useChipWindow(tokens: Token[], position: number) {
  const list = useRef<HTMLDivElement>(null);
  /** This token stands at `x` in the strip, or in the middle. */
  const anchor = useSignal<{ at: number; x?: number }>({ at: position });
  const seen = useSignal([0, tokens.length - 1]);

  const start = Math.round((anchor.value.at - MOST_CHIPS / 2) / STEP) * STEP;
  const first = within(start, Math.max(1, tokens.length - MOST_CHIPS + 1));
  // A split character is never cut.
  const from = tokens[first].start;
  const to = tokens[within(first + MOST_CHIPS - 1, tokens.length)].stop;

  const chip = (at: number) => list.current!.querySelector<HTMLElement>(`[data-at="${at}"]`);
  const xOf = (element: HTMLElement) => element.offsetLeft - list.current!.scrollLeft;
  const inView = (element: HTMLElement | null) =>
    element && xOf(element) >= 0 && xOf(element) + element.offsetWidth <= list.current!.clientWidth;

  function measure() {
    if (!list.current) return; // A scroll event may come after the row has gone.
    const chips = [...list.current.querySelectorAll<HTMLElement>(".chip")].filter(inView);
    if (!chips.length) return;
    const [left, right] = [chips[0], chips.at(-1)!].map(({ dataset }) => Number(dataset.at));
    if (String([left, right]) !== String(seen.peek())) seen.value = [left, right];
    const nearEdge = (from > 0 && left - from < STEP) || (to < tokens.length && to - right < STEP);
    if (nearEdge) anchor.value = { at: left, x: xOf(chips[0]) };
  }

  useLayoutEffect(() => {
    const reveal = () => inView(chip(position)) || (anchor.value = { at: position });
    reveal();
    return onResize(list.current!, reveal);
  }, [tokens, position]);

  useLayoutEffect(() => {
    if (list.current!.contains(document.activeElement)) {
      chip(position)?.focus({ preventScroll: true });
    }
  }, [tokens, position]);

  useLayoutEffect(() => {
    const { at, x } = anchor.value;
    const held = chip(within(at, tokens.length))!;
    list.current!.scrollLeft = held.offsetLeft -
      (x ?? (list.current!.clientWidth - held.offsetWidth) / 2);
  }, [anchor.value]);

  useLayoutEffect(() => onResize(list.current!, measure), [tokens, anchor.value]);

  const show = (at: number) => (anchor.value = { at });
  return { list, from, to, inView: seen.value, onScroll: measure, show };
}
