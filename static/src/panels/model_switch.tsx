import { useId } from "preact/hooks";
import type { ModelSummary } from "../api/types.ts";
import { Icon } from "../controls/icon.tsx";
import { runModel, showModel } from "../state/actions.ts";
import { models } from "../state/catalogue.ts";
import { modelId } from "../state/run.ts";
import { formatBytes, formatCompact } from "../text/numbers.ts";

/** Models that share no design: their button only opens the menu. */
const OTHER = "Other";

function availability({ state, download_bytes }: ModelSummary): string {
  if (state === "ready") return "runs now";
  if (state === "downloading") return "downloading";
  if (state === "unpublished") return "blueprint only";
  return download_bytes ? `blueprint, or get ${formatBytes(download_bytes)}` : "blueprint";
}

function Family({ family, members }: { family: string; members: ModelSummary[] }) {
  const menu = useId();
  const active = members.some(({ id }) => id === modelId.value);
  return (
    <div class="family" data-active={active}>
      {family !== OTHER && (
        <button
          type="button"
          aria-pressed={active}
          title={`Run ${members[0].name}`}
          onClick={() => runModel(members[0].id)}
        >
          {family}
        </button>
      )}
      <button
        type="button"
        popovertarget={menu}
        aria-label={family === OTHER ? "Other models" : `${family} sizes`}
      >
        {family === OTHER && family}
        <Icon name="down" />
      </button>
      <div id={menu} popover="auto" class="popover sizes">
        {members.map((member) => (
          <button
            key={member.id}
            type="button"
            aria-current={member.id === modelId.value}
            data-state={member.state}
            title={member.note ?? undefined}
            popovertarget={menu}
            popovertargetaction="hide"
            onClick={() => showModel(member.id)}
          >
            <b>{member.name}</b>
            <span>{formatCompact(member.parameters)}</span>
            <small>{availability(member)}</small>
          </button>
        ))}
      </div>
    </div>
  );
}

export function ModelSwitch() {
  const families = [...Map.groupBy(models.value, ({ family }) => family)]
    .sort(([a], [b]) => Number(a === OTHER) - Number(b === OTHER));
  return (
    <nav class="model-switch" aria-label="Model">
      {families.map(([family, members]) => (
        <Family
          key={family}
          family={family}
          members={members}
        />
      ))}
    </nav>
  );
}
