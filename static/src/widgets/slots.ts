/** Where one feature shows another's work. The shell fills these before the first render. */

import type { ReadonlySignal } from "@preact/signals";
import type { ComponentType } from "preact";
import type { Live, PanelProps } from "../selection/inspector.ts";
import type { Progress } from "../selection/learn/link.ts";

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
  /** Read it only while Learn is open: it sets the training going. */
  progress: ReadonlySignal<Progress | null>;
}

export const slots = {} as Slots;
