import { EditedBand } from "../features/edits/band.tsx";
import { BaselineBand } from "../features/edits/baseline/band.tsx";
import { BaselinePanel } from "../features/edits/baseline/panel.tsx";
import { EditPanel } from "../features/edits/panel.tsx";
import { SideBySide } from "../features/edits/side_by_side.tsx";
import { progress } from "../features/learn/progress.ts";
import { LessonButton, LessonLayer } from "../features/lesson/lesson.tsx";
import { PathsPanel } from "../features/paths/panel.tsx";
import { StoredSweep, Sweeps } from "../features/sweeps/panel.tsx";
import { TracePanel } from "../features/trace/panel.tsx";
import { type Slots, slots } from "../widgets/slots.ts";

export function fillSlots(): void {
  const panels = { TracePanel, EditPanel, EditedBand, PathsPanel, Sweeps, StoredSweep };
  Object.assign(
    slots,
    {
      ...panels,
      BaselineBand,
      BaselinePanel,
      SideBySide,
      LessonButton,
      LessonLayer,
      progress,
    } satisfies Slots,
  );
}
