import type { PartDescription } from "../api/types.ts";
import { subjectOf } from "../model/roles/table.ts";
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

/** By the role of a sub-layer. */
const KINDS: Record<string, Target["kind"][]> = {
  attention: ["head", "attention"],
  cross_attention: ["head", "attention"],
  mlp: ["mlp"],
};

/** What can be edited from a part's title, from the smallest to the whole block. */
export function targetsOf(shown: Shown, part: PartDescription): Target[] {
  if (part.block === null) return [];
  const { step, sublayer } = subjectOf(shown.model, part);
  const ofStream = ["stream", "norm", "sum_norm"].includes(step);
  const kinds = ofStream ? ["stream" as const] : KINDS[sublayer!] ?? [];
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
