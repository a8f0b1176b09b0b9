import { batch } from "@preact/signals";
import { isDesign } from "../api/client.ts";
import { IconButton } from "../controls/icon.tsx";
import { lessonFile } from "../lesson/file/contents.ts";
import { showModel } from "../state/actions.ts";
import { sheet } from "../state/selection.ts";
import { formatCompact } from "../text/numbers.ts";
import { ModelSelect } from "./model_select.tsx";
import { chosen, type Column, compared, FEWEST } from "./state.ts";

/** Names a compared model, and swaps, opens or removes it. */
export function ColumnHeading({ column, index }: { column: Column; index: number }) {
  const { id, name, model, refusal } = column;
  const ids = compared.value;
  const verb = isDesign(id) ? "Edit" : "Open";
  const open = () =>
    batch(() => {
      showModel(id);
      sheet.value = isDesign(id) ? "design" : null;
    });
  return (
    <div class="column-heading">
      <ModelSelect
        label={`Model ${index + 1}`}
        other={name}
        value={ids[index]}
        taken={ids}
        onPick={(picked) => (chosen.value = ids.with(index, picked))}
      />
      {model && (
        <>
          <span title="Parameters">{formatCompact(model.counts.parameters)}</span>
          {!lessonFile && (
            <button type="button" class="quiet open" aria-label={`${verb} ${name}`} onClick={open}>
              {verb}
            </button>
          )}
        </>
      )}
      {ids.length > FEWEST && (
        <IconButton
          icon="close"
          label={`Remove ${name}`}
          onClick={() => (chosen.value = ids.filter((other) => other !== id))}
        />
      )}
      {refusal && <p class="refusal" role="alert">{refusal}</p>}
    </div>
  );
}
