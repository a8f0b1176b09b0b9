/** A tour's caption. It has a row of its own, so that it covers nothing. */

import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { capitalised } from "../basics/visible.ts";
import { IconButton } from "./controls/icon.tsx";
import { isFree } from "../selection/keys.ts";

const ARROWS: Record<string, number> = { ArrowRight: 1, ArrowLeft: -1 };
const CLICKER: Record<string, number> = { PageDown: 1, PageUp: -1 };

interface Props {
  /** Counted from 1. */
  number: { readonly value: number | null };
  titles: string[];
  turnTo(number: number): void;
  leave(): void;
  look?: string;
  /** What it is the caption of. */
  name?: string;
  /** Something to try. */
  action: ComponentChildren;
  children: ComponentChildren;
}

export function Caption(
  { number, titles, turnTo, leave, look = "", name = "tour", action, children }: Props,
) {
  const next = useRef<HTMLButtonElement>(null);

  function onKey(event: KeyboardEvent): void {
    const [{ key }, target] = [event, event.target as Element];
    const amongTokens = key.startsWith("Arrow") && target.closest(".chips");
    // No key is free in a dialog, but these are still the caption's.
    const own = target.closest("dialog .tour button");
    if (amongTokens || event.defaultPrevented || !(isFree(event) || own)) return;
    if (key === "Escape") leave();
    else if (key in ARROWS) turnTo(number.value! + ARROWS[key]);
    else return;
    event.preventDefault();
  }

  /** A presenter cannot move the focus from across the room, so no control keeps these keys. */
  function onClicker(event: KeyboardEvent): void {
    if (!(event.key in CLICKER) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    document.querySelector<HTMLElement>(":popover-open")?.hidePopover();
    next.current!.focus();
    // One press too many must not end the tour, since no key would then bring it back.
    const to = number.value! + CLICKER[event.key];
    if (to <= titles.length) turnTo(to);
  }

  useEffect(() => {
    const opener = document.activeElement as HTMLElement;
    next.current!.focus();
    // On the body, so that it comes before the window's own use of the arrows.
    const around = next.current!.closest<HTMLElement>("dialog") ?? document.body;
    around.addEventListener("keydown", onKey);
    addEventListener("keydown", onClicker, true);
    return () => {
      removeEventListener("keydown", onClicker, true);
      around.removeEventListener("keydown", onKey);
      opener.focus();
    };
  }, []);
  const at = number.value!;
  return (
    <section class={`tour ${look}`} aria-label={capitalised(name)}>
      <h2 aria-live="polite">
        <small>{at} of {titles.length}</small> {titles[at - 1]}
      </h2>
      <div class="tour-text" aria-live="polite" tabIndex={0}>{children}</div>
      <div class="tour-action">{action}</div>
      <div class="tour-buttons">
        <nav aria-label="Chapters">
          {titles.map((title, index) => (
            <button
              key={index}
              type="button"
              tabIndex={-1}
              aria-label={title}
              title={title}
              aria-current={index + 1 === at}
              onClick={() => turnTo(index + 1)}
            />
          ))}
        </nav>
        <button
          type="button"
          class="button"
          aria-disabled={at === 1}
          onClick={() => turnTo(at - 1)}
        >
          Back
        </button>
        <button type="button" class="button primary" ref={next} onClick={() => turnTo(at + 1)}>
          {at === titles.length ? "Finish" : "Next"}
        </button>
        <IconButton icon="close" label={`Leave the ${name}`} onClick={leave} />
      </div>
    </section>
  );
}
