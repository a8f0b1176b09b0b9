import { batch } from "@preact/signals";
import { isDesign } from "../../api/client.ts";
import { outage } from "../../api/patience.ts";
import { IconButton } from "../../widgets/controls/icon.tsx";
import { Message } from "../../widgets/controls/message.tsx";
import { can } from "../../api/backend.ts";
import { showModel } from "../../selection/actions.ts";
import { sheet } from "../../selection/selection.ts";
import { formatCompact } from "../../basics/numbers.ts";
import { startedFrom } from "./draft.ts";
import { ModelSelect } from "./model_select.tsx";
import { chosen, type Column, compared, FEWEST } from "../../selection/compare.ts";

/** Names a compared model, and swaps, opens or removes it. */
export function ColumnHeading({ column, index }: { column: Column; index: number }) {
  const { id, name, model, refusal } = column;
  const ids = compared.value;
  const verb = isDesign(id) ? "Edit" : "Open";
  const lack = refusal ?? (outage.value && `The server is ${outage.value}. Trying again.`);
  const open = () =>
    batch(() => {
      showModel(id);
      if (isDesign(id)) startedFrom.value = id;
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
          {can("models") && (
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
      {!model && lack && (
        <p class="refusal" role="alert">
          <Message text={lack} />
        </p>
      )}
    </div>
  );
}
