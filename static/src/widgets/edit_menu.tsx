import type { PartDescription } from "../api/types.ts";
import { EditActions } from "./edit_actions.tsx";
import type { Target } from "../selection/edits/edit.ts";
import { whyNot } from "../api/backend.ts";
import { Needs } from "./needs.tsx";
import type { Shown } from "../selection/shown.ts";
import { HeaderMenu } from "./header_menu.tsx";

/** Something in the shown block and head. */
export const targetIn = (
  { stack, block, sublayer, head }: Shown,
  own: Pick<Target, "kind"> & Partial<Target>,
): Target => ({ stack, block, sublayer, head, ...own });

/** What can be edited from a part's title, from the smallest to the whole block. */
export function targetsOf(shown: Shown, { name, block }: PartDescription): Target[] {
  if (block === null) return [];
  const kinds: Target["kind"][] = /attn|ln1_post/.test(name)
    ? ["head", "attention"]
    : [/mlp|ln2_post/.test(name) ? "mlp" : "stream"];
  return [...kinds, "block" as const].map((kind) => targetIn(shown, { kind }));
}

/** The edits for what a header names, out of sight until asked for. */
export function EditMenu({ targets }: { targets: Target[] }) {
  if (!targets.length) return null;
  return (
    <Needs ability="edit">
      <HeaderMenu
        name="edit-menu"
        icon="off"
        label="Change this"
        title={whyNot("edit") ?? "Switch this off, and see what changes"}
      >
        {targets.map((target) => <EditActions key={target.kind} target={target} />)}
      </HeaderMenu>
    </Needs>
  );
}
