import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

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

/** A button with a popover, which holds nothing while it is shut. A `.choice` in it shuts it. */
export function Menu({ name, label, look = "quiet", title = label, face, children }: Props) {
  const id = useId();
  const open = useSignal(false);
  return (
    <>
      <button type="button" class={look} popovertarget={id} aria-label={label} title={title}>
        {face}
      </button>
      <div
        id={id}
        popover="auto"
        class={`popover ${name}`}
        onBeforeToggle={(event) => (open.value = event.newState === "open")}
        onClick={({ target, currentTarget }) =>
          (target as Element).closest(".choice") && currentTarget.hidePopover()}
      >
        {open.value && children}
      </div>
    </>
  );
}
