/** The way to the inspector's view of the KV cache. */

import { batch } from "@preact/signals";
import { towerOf, withRole } from "../model/parts.ts";
import { showPart } from "./actions.ts";
import { mode, tab } from "./inspector.ts";
import { wholeModel } from "./paths/link.ts";
import { pane } from "./selection.ts";
import type { Shown } from "./shown.ts";

export const CACHE_TAB = "cache";

/** It is a view of the keys, in the tower that writes. */
export function openCache({ model, block }: Shown): void {
  const { name: stack, blocks } = towerOf(model);
  const keys = withRole({ model, stack, block: Math.min(block, blocks - 1) }, "key")!;
  batch(() => {
    showPart(keys.name);
    [mode.value, tab.value, pane.value, wholeModel.value] = [
      "about",
      CACHE_TAB,
      "inspector",
      false,
    ];
  });
}
