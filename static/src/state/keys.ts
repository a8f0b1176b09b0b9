import { step } from "./actions.ts";

const STEPS: Record<string, Parameters<typeof step>> = {
  ArrowUp: ["block", 1],
  ArrowDown: ["block", -1],
  ArrowRight: ["position", 1],
  ArrowLeft: ["position", -1],
};

/** The arrow keys step through blocks and tokens, wherever they have no other job. */
export function stepWithArrowKeys(): void {
  addEventListener("keydown", (event) => {
    const taken = event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey ||
      (event.target as Element).closest("input, textarea, select, [popover]");
    if (taken || !(event.key in STEPS)) return;
    event.preventDefault();
    step(...STEPS[event.key]);
  });
}
