import type { ComponentChildren } from "preact";
import { lessonFile, NotHeld } from "../api/file/contents.ts";

/** Why a control is off, in a lesson's file. `undefined` in the live page. */
export const whyOff = (what: string) => lessonFile && new NotHeld(what).message;

/** In a lesson's file, the controls in it are off, and say why. */
export function EngineOnly(
  { what, unless, children }: { what: string; unless?: boolean; children: ComponentChildren },
) {
  if (!lessonFile || unless) return <>{children}</>;
  return <fieldset class="engine-only" disabled title={whyOff(what)}>{children}</fieldset>;
}

/** A handler, or none in a lesson's file, so that its element does not look as if it had one. */
export const withEngine = <T,>(act: T) => lessonFile ? undefined : act;

/** For the end of a number's tip, where it can be traced. */
export const traceHint = (gesture = "Click") => lessonFile ? "" : `. ${gesture} to trace it`;
