/** Models side by side, over the whole window. */

import { batch } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { isDesign } from "../../api/client.ts";
import { can } from "../../api/backend.ts";
import { Needs } from "../../widgets/needs.tsx";
import { slots } from "../../widgets/slots.ts";
import { models } from "../../selection/catalogue.ts";
import { sheet } from "../../selection/selection.ts";
import { CloseButton, closeSheet } from "./close.tsx";
import { Counting } from "./counting.tsx";
import { CountsTable } from "./counts_table.tsx";
import { Differences } from "./differences.tsx";
import { startedFrom } from "./draft.ts";
import { ModelMenu } from "./model_select.tsx";
import {
  addToComparison,
  aspect,
  behind,
  columns,
  compared,
  MOST,
} from "../../selection/compare.ts";
import { Toggle } from "../../widgets/controls/toggle.tsx";

/** It is for a column of its own, even after one has been edited. */
const buildAnother = () =>
  batch(() => {
    if (isDesign(startedFrom.value ?? "")) startedFrom.value = null;
    sheet.value = "design";
  });

export function CompareSheet() {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    element.focus();
    // Closing it gives the focus back.
    return () => element.close();
  }, []);
  const Body = aspect.value === "design" ? Differences : CountsTable;
  const allTaken = models.value.every(({ id }) => compared.value.includes(id));
  return (
    <dialog
      ref={dialog}
      class="compare-sheet"
      aria-labelledby="compare-title"
      style={{ "--columns": compared.value.length }}
      tabIndex={-1}
      onCancel={closeSheet}
      // The page behind would take the arrow keys.
      onKeyDown={(event) => event.stopPropagation()}
    >
      <header>
        <h2 id="compare-title">Compare</h2>
        <Toggle<typeof aspect.value>
          label="What to compare"
          options={[["design", "Design"], ["counts", "Counts"]]}
          value={aspect.value}
          onPick={(picked) => (aspect.value = picked)}
        />
        {aspect.value === "counts" && <Counting />}
        <div class="additions">
          <slots.LessonButton />
          {can("models") && compared.value.length < MOST && !allTaken && (
            <ModelMenu label="Add a model" taken={compared.value} onPick={addToComparison} />
          )}
          <Needs ability="design">
            <button type="button" class="button" onClick={buildAnother}>
              Build your own
            </button>
          </Needs>
        </div>
        <CloseButton />
      </header>
      <div class="compare-body" data-behind={behind.value}>
        {columns.value.length > 0 && <Body columns={columns.value} />}
      </div>
      <slots.LessonLayer inDialog />
    </dialog>
  );
}
