import { step } from "./actions.ts";
import { learning } from "./learn/link.ts";

const STEPS: Record<string, Parameters<typeof step>> = {
  ArrowUp: ["block", 1],
  ArrowDown: ["block", -1],
  ArrowRight: ["position", 1],
  ArrowLeft: ["position", -1],
};

/** Whether a key has no other job where it was pressed. */
export function isFree(event: KeyboardEvent): boolean {
  return !(event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey ||
    (event.target as Element).closest("input, textarea, select, dialog, [popover]") ||
    document.querySelector(":popover-open"));
}

/** The arrow keys step through blocks and tokens. */
export function stepWithArrowKeys(): void {
  addEventListener("keydown", (event) => {
    if (learning.value || !isFree(event) || !(event.key in STEPS)) return;
    event.preventDefault();
    step(...STEPS[event.key]);
  });
}
