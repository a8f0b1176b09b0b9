/** A tour's caption. It has a row of its own, so that it covers nothing. */

import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { capitalised } from "../basics/visible.ts";
import { Icon, IconButton } from "./controls/icon.tsx";
import { isFree } from "../selection/keys.ts";
import { focus } from "../selection/scene.ts";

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
  /** The title of all its chapters. */
  series?: string;
  /** The way back from "Show everything". */
  refocus?(): void;
  /** Something to try. */
  action: ComponentChildren;
  children: ComponentChildren;
}

/** A pressed button may be gone a moment later, and the keyboard's focus with it. */
function keepFocusIn(next: HTMLElement): () => void {
  const caption = next.closest("section")!;
  let held: Element = next;
  caption.addEventListener("focusin", ({ target }) => (held = target as Element));
  const watcher = new MutationObserver(() => {
    if (!held.isConnected && document.activeElement === document.body) next.focus();
  });
  watcher.observe(caption, { childList: true, subtree: true });
  return () => watcher.disconnect();
}

export function Caption(
  { number, titles, turnTo, leave, look = "", name = "tour", series, refocus, ...own }: Props,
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
      // A presentation may end in its editor, which then has the focus.
      if (!document.activeElement!.closest(".lesson-editor")) opener.focus();
    };
  }, []);
  useEffect(() => keepFocusIn(next.current!), []);
  const at = number.value!;
  return (
    <section class={`tour ${look}`} aria-label={capitalised(name)}>
      <h2 aria-live="polite">
        {series && <span class="series">{series}</span>}
        <small>{at} of {titles.length}</small> <span>{titles[at - 1]}</span>
      </h2>
      <div class="tour-text" aria-live="polite" tabIndex={0}>{own.children}</div>
      <div class="tour-action">{own.action}</div>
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
      <div class="tour-buttons">
        <button
          type="button"
          class="button"
          aria-disabled={at === 1}
          onClick={() => turnTo(at - 1)}
        >
          Back
        </button>
        <button type="button" class="button primary" ref={next} onClick={() => turnTo(at + 1)}>
          {at === titles.length ? "Finish" : (
            <>
              Next <Icon name="right" />
            </>
          )}
        </button>
      </div>
      {refocus && (
        <button
          type="button"
          class="quiet tour-focus"
          onClick={() => focus.value ? (focus.value = false) : refocus()}
        >
          <Icon name={focus.value ? "panels" : "enlarge"} />
          <span>{focus.value ? "Show everything" : "Show only this"}</span>
        </button>
      )}
      <IconButton
        icon="close"
        label={`Leave the ${name}`}
        class="quiet tour-close"
        onClick={leave}
      />
    </section>
  );
}
