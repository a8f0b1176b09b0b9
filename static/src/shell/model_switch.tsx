import { useId } from "preact/hooks";
import type { ModelSummary } from "../api/types.ts";
import { Icon } from "../widgets/controls/icon.tsx";
import { runModel, showModel } from "../selection/actions.ts";
import { isShared, models } from "../selection/catalogue.ts";
import { modelId } from "../selection/run.ts";
import { formatCompact, formatDownload } from "../basics/numbers.ts";
import { AddModel } from "./add_model.tsx";

/** Models that share no design: their button only opens the menu. */
const OTHER = "Other";

/** That menu's headings, in order. A model stands under the first that fits. */
const KINDS: Record<string, (model: ModelSummary) => boolean> = {
  "Your own": ({ id }) => id.includes("/"),
  "Built in": ({ hub_id, state }) => hub_id === null && state === "ready",
  "More designs": () => true,
};

function availability({ state, download_bytes }: ModelSummary): string {
  if (state === "ready") return "runs now";
  if (state === "downloading") return "downloading";
  if (state === "unpublished") return "blueprint only";
  return download_bytes ? `blueprint, or get ${formatDownload(download_bytes)}` : "blueprint";
}

function Members({ members, menu }: { members: ModelSummary[]; menu: string }) {
  return (
    <>
      {members.map((member) => (
        <button
          key={member.id}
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
      ))}
    </>
  );
}

function Others({ members, menu }: { members: ModelSummary[]; menu: string }) {
  const kinds = Object.keys(KINDS);
  const sorted = Map.groupBy(members, (member) => kinds.find((kind) => KINDS[kind](member)));
  return (
    <>
      {kinds.filter((kind) => sorted.has(kind)).map((kind) => (
        <div key={kind} role="group" aria-label={kind}>
          <h2>{kind}</h2>
          <Members members={sorted.get(kind)!} menu={menu} />
        </div>
      ))}
      {!isShared.value && <AddModel />}
    </>
  );
}

function Family({ family, members }: { family: string; members: ModelSummary[] }) {
  const menu = useId();
  const active = members.some(({ id }) => id === modelId.value);
  const List = family === OTHER ? Others : Members;
  // A shared server lists them as its owner named them, and not by size.
  const first = isShared.value && members.find(({ state }) => state === "ready") || members[0];
  return (
    <div class="family" data-active={active}>
      {family !== OTHER && (
        <button
          type="button"
          aria-pressed={active}
          title={`Run ${first.name}`}
          onClick={() => runModel(first.id)}
        >
          {family}
        </button>
      )}
      {(family === OTHER || members.length > 1 || isShared.value && first.state !== "ready") && (
        <button
          type="button"
          popovertarget={menu}
          aria-label={family === OTHER ? "Other models" : `${family} sizes`}
        >
          {family === OTHER && family}
          <Icon name="down" />
        </button>
      )}
      <div id={menu} popover="auto" class="popover sizes">
        <List members={members} menu={menu} />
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
