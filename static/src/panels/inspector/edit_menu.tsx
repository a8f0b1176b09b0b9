import type { PartDescription } from "../../api/types.ts";
import { EditActions } from "../../edits/actions.tsx";
import type { Target } from "../../edits/edit.ts";
import { HeaderMenu } from "./header_menu.tsx";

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
  if (!targets.length) return null;
  return (
    <HeaderMenu
      name="edit-menu"
      icon="off"
      label="Change this"
      title="Switch this off, and see what changes"
    >
      {targets.map((target) => <EditActions key={target.kind} target={target} />)}
    </HeaderMenu>
  );
}
