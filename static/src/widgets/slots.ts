/** Where one feature shows another's work. The shell fills these before the first render. */

import type { ComponentType } from "preact";
import type { Live, PanelProps } from "../selection/inspector.ts";
import type { Shot, View } from "../selection/selection.ts";

export interface Slots {
  TracePanel: ComponentType<PanelProps>;
  EditPanel: ComponentType;
  EditedBand: ComponentType;
  BaselineBand: ComponentType;
  BaselinePanel: ComponentType<{ shown: Live }>;
  /** The prediction, without the edits and with them. */
  SideBySide: ComponentType<{ shown: Live }>;
  PathsPanel: ComponentType<{ shown: Live }>;
  Sweeps: ComponentType<{ shown: Live }>;
  StoredSweep: ComponentType<{ shown: Live }>;
  LessonButton: ComponentType;
  LessonLayer: ComponentType<{ inDialog?: boolean }>;
  /** Where the camera must stand to show a part, once the scene is laid out. */
  viewFor(part: string, shot?: Shot): View | null;
}

export const slots = {} as Slots;
