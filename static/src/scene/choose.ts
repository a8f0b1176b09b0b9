/** What a click and a hover on the stage do to the selection. */

import { batch } from "@preact/signals";
import { force } from "../state/actions.ts";
import * as selection from "../state/selection.ts";
import type { Hit } from "./drawing/pick.ts";
import type { Choice } from "./drawing/shapes.ts";
import type { Point } from "./plan/camera.ts";
import { flatHit, pointer } from "./state.ts";
import { complete } from "./subject.ts";

export function choose({ part, position, head, block, next }: Choice): void {
  batch(() => {
    if (part !== undefined) selection.part.value = part;
    if (position !== undefined) selection.position.value = position;
    if (head !== undefined) selection.head.value = head;
    if (block !== undefined) selection.block.value = block;
    // The bars of an earlier selection are candidates for another place.
    if (next !== undefined && complete.value) force(next);
  });
}

/** A tile shows its token's threads. A post does not: they would move from under the pointer. */
export function pointAt(at: Point | null, under: Partial<Hit> | null): void {
  batch(() => {
    pointer.value = at;
    flatHit.value = under;
    selection.hovered.value = under?.choice?.part ? under.choice.position ?? null : null;
  });
}
