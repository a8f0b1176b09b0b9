import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";

interface Props {
  /** The class of the popover. */
  name: string;
  /** For a button that shows no words. */
  label?: string;
  look?: string;
  title?: string;
  face: ComponentChildren;
  children: ComponentChildren;
}

const isChoice = ({ target }: Event) => (target as Element).closest(".choice");

/** A button with a popover, which holds nothing while it is shut. A `.choice` in it shuts it. */
export function Menu({ name, label, look = "quiet", title = label, face, children }: Props) {
  const id = useId();
  const [open, button] = [useSignal(false), useRef<HTMLButtonElement>(null)];
  return (
    <>
      <button
        ref={button}
        type="button"
        class={look}
        popovertarget={id}
        aria-label={label}
        title={title}
      >
        {face}
      </button>
      <div
        id={id}
        popover="auto"
        class={`popover ${name}`}
        onBeforeToggle={(event) => (open.value = event.newState === "open")}
        // The choice is about to go, so what it opens must find the focus on the button.
        onClickCapture={(event) => isChoice(event) && button.current!.focus()}
        onClick={(event) => isChoice(event) && event.currentTarget.hidePopover()}
      >
        {open.value && children}
      </div>
    </>
  );
}
