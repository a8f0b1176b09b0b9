import type { ComponentChildren, ComponentProps } from "preact";
import { useId } from "preact/hooks";
import { Icon } from "../../controls/icon.tsx";

interface Props {
  /** The popover's class. */
  name: string;
  icon: ComponentProps<typeof Icon>["name"];
  label: string;
  title: string;
  children: ComponentChildren;
}

/** A sign at the end of a header, and the popover that it opens. */
export function HeaderMenu({ name, icon, label, title, children }: Props) {
  const id = useId();
  return (
    <>
      <button
        type="button"
        class="quiet corner"
        popovertarget={id}
        aria-label={label}
        title={title}
      >
        <Icon name={icon} />
      </button>
      <div id={id} popover="auto" class={`popover ${name}`}>{children}</div>
    </>
  );
}
