/** Learn: a small transformer trains, under the page's header. */

import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { presented } from "../../selection/lesson/state.ts";
import { tour } from "../../selection/selection.ts";
import { Timeline } from "./curve/timeline.tsx";
import { leaveLearn } from "./opening.ts";
import { playWhenAsked } from "./playback.ts";
import { SettingsPanel } from "./settings.tsx";
import { Stage } from "./stage.tsx";
import { editingText, TextEditor } from "./text_editor.tsx";
import { lacksText } from "./training.ts";

/** Escape first shuts whatever lies over Learn, and leaves a field that is being typed in. */
function onKey(event: KeyboardEvent): void {
  const typing = (event.target as Element).closest("textarea, input[type=number]");
  const taken = event.defaultPrevented || presented.value ||
    document.querySelector(":popover-open, .lesson-editor:focus-within");
  if (event.key !== "Escape" || typing || taken) return;
  if (editingText.value) editingText.value = false;
  else leaveLearn();
}

/** Its children lie over the drawing. */
export function Learn({ children }: { children: ComponentChildren }) {
  const main = useRef<HTMLElement>(null);
  useEffect(playWhenAsked, []);
  useEffect(() => {
    if (!presented.value && !tour.value) main.current!.focus({ preventScroll: true });
    addEventListener("keydown", onKey);
    return () => {
      removeEventListener("keydown", onKey);
      if (document.activeElement !== document.body) return;
      document.querySelector<HTMLElement>(".learn-button")?.focus();
    };
  }, []);
  return (
    <main class="learn" ref={main} tabIndex={-1} aria-label="Learn">
      {lacksText.value || editingText.value ? <TextEditor /> : (
        <>
          <Stage>{children}</Stage>
          <Timeline />
        </>
      )}
      <SettingsPanel />
    </main>
  );
}
