import type { Live } from "../selection/inspector.ts";
import * as sweep from "../selection/sweeps/state.ts";

export function SweepProgress({ shown }: { shown: Live }) {
  const { recipe, done } = sweep.progress.value!;
  const total = sweep.sizeOf(shown, recipe)[0] * recipe.pairs.length;
  return (
    <div class="download sweep-progress" data-moving="true">
      <progress aria-label="Sweep" value={done} max={total} />
      <span>{done} of {total} {shown.stack ? "rows" : "blocks"}</span>
    </div>
  );
}
