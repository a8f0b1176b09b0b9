import { useId } from "preact/hooks";
import type { ModelSummary } from "../api/types.ts";
import { Icon } from "../widgets/controls/icon.tsx";
import { runModel, showModel } from "../selection/actions.ts";
import { firstOf, isShared, lacksWeights, models } from "../selection/catalogue.ts";
import { learning } from "../selection/learn/link.ts";
import { modelId } from "../selection/run.ts";
import { formatCompact, formatDownload } from "../basics/numbers.ts";
import { AddModel } from "./add_model.tsx";

/** Models that share no design. They have no button, and are only in the menu. */
const OTHER = "Other";

/** A larger download waits for a click on the blueprint's button, which has its size. */
const MOST_UNASKED_BYTES = 6e8;

function headingOf({ family, id, hub_id, state }: ModelSummary): string {
  if (family !== OTHER) return family;
  if (id.includes("/")) return "Your own";
  return hub_id === null && state === "ready" ? "Built in" : "More designs";
}

/** The families stand between these. */
const PLACES: Record<string, number> = { "Your own": -1, "Built in": 1, "More designs": 2 };

function availability({ state, download_bytes }: ModelSummary): string {
  if (state === "ready") return "runs now";
  if (state === "downloading") return "downloading";
  if (state === "unpublished") return "blueprint only";
  return download_bytes ? `get ${formatDownload(download_bytes)}` : "blueprint";
}

function Member({ member, menu }: { member: ModelSummary; menu: string }) {
  return (
    <button
      type="button"
      class="member"
      aria-current={member.id === modelId.value}
      data-state={member.state}
      title={member.note ?? member.hub_id ?? undefined}
      popovertarget={menu}
      popovertargetaction="hide"
      onClick={() => showModel(member.id)}
    >
      <b>{member.name}</b>
      <span>{formatCompact(member.parameters)}</span>
      <small>{availability(member)}</small>
    </button>
  );
}

function AllModels({ alone }: { alone: boolean }) {
  const menu = useId();
  const groups = [...Map.groupBy(models.value, headingOf)]
    .sort(([a], [b]) => (PLACES[a] ?? 0) - (PLACES[b] ?? 0));
  const active = !learning.value &&
    models.value.some(({ id, family }) => id === modelId.value && family === OTHER);
  return (
    <div class="family" data-active={active}>
      <button type="button" popovertarget={menu} aria-label="Other models" title="Other models">
        {alone && OTHER}
        <Icon name="down" />
      </button>
      <div id={menu} popover="auto" class="popover sizes" data-many={models.value.length > 16}>
        <div class="kinds">
          {groups.map(([heading, members]) => (
            <div key={heading} role="group" aria-label={heading}>
              <h2>{heading}</h2>
              {members.map((member) => <Member key={member.id} member={member} menu={menu} />)}
            </div>
          ))}
        </div>
        {!isShared.value && <AddModel />}
      </div>
    </div>
  );
}

function Family({ family, members }: { family: string; members: ModelSummary[] }) {
  const active = !learning.value && members.some(({ id }) => id === modelId.value);
  const first = firstOf(family)!;
  const bytes = lacksWeights(first) && first.download_bytes || 0;
  const asks = bytes > MOST_UNASKED_BYTES;
  const size = bytes ? ` (${formatDownload(bytes)} to download)` : "";
  return (
    <div class="family" data-active={active}>
      <button
        type="button"
        aria-pressed={active}
        title={`${asks ? "Show" : "Run"} ${first.name}${size}`}
        onClick={() => (asks ? showModel : runModel)(first.id)}
      >
        {family}
      </button>
    </div>
  );
}

/** One small model of each kind of design, and a menu of all. */
export function ModelSwitch() {
  const named = models.value.filter(({ family }) => family !== OTHER);
  const families = [...Map.groupBy(named, ({ family }) => family)];
  return (
    <nav class="model-switch" aria-label="Model">
      {families.map(([family, members]) => (
        <Family
          key={family}
          family={family}
          members={members}
        />
      ))}
      {models.value.length > 0 && <AllModels alone={!families.length} />}
    </nav>
  );
}
