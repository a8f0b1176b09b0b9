import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { IconButton, type IconName } from "./controls/icon.tsx";

interface Props {
  /** The popover's class. */
  name: string;
  icon: IconName;
  label: string;
  title: string;
  children: ComponentChildren;
}

/** A sign at the end of a header, and the popover that it opens. */
export function HeaderMenu({ name, icon, label, title, children }: Props) {
  const id = useId();
  return (
    <>
      <IconButton class="quiet corner" popovertarget={id} {...{ icon, label, title }} />
      <div id={id} popover="auto" class={`popover ${name}`}>{children}</div>
    </>
  );
}
