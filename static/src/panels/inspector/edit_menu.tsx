import { useId } from "preact/hooks";
import type { PartDescription } from "../../api/types.ts";
import { Icon } from "../../controls/icon.tsx";
import { EditActions } from "../../edits/actions.tsx";
import type { Target } from "../../edits/edit.ts";

/** What can be edited from a part's title, from the smallest to the whole block. */
export function targetsOf({ name, block }: PartDescription, head: number): Target[] {
  if (block === null) return [];
  const kinds: Target["kind"][] = name.includes(".attn")
    ? ["head", "attention"]
    : [name.includes(".mlp") ? "mlp" : "stream"];
  return [...kinds, "block" as const].map((kind) => ({ kind, block, head }));
}

/** The edits for what a header names, out of sight until asked for. */
export function EditMenu({ targets }: { targets: Target[] }) {
  const id = useId();
  if (!targets.length) return null;
  return (
    <>
      <button
        type="button"
        class="quiet edit-button"
        popovertarget={id}
        aria-label="Change this"
        title="Switch this off, and see what changes"
      >
        <Icon name="off" />
      </button>
      <div id={id} popover="auto" class="popover edit-menu">
        {targets.map((target) => <EditActions key={target.kind} target={target} />)}
      </div>
    </>
  );
}
