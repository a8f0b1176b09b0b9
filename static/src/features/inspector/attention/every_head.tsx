import { inEveryBlock } from "../../../model/parts.ts";
import { EditToggle } from "../../../widgets/edit_actions.tsx";
import { switchedOff } from "../../../selection/edits/edit.ts";
import { Needs } from "../../../widgets/needs.tsx";
import { perform } from "../../../selection/resource.ts";
import { counted } from "../../../basics/numbers.ts";
import { tensor } from "../../../widgets/data/sources.ts";
import { Bars } from "../../../widgets/marks/bar_row.tsx";
import { Options } from "../../../widgets/pickers.tsx";
import { Facts, Measured } from "../../../widgets/section.tsx";
import {
  isEdited,
  type Live,
  type PanelProps,
  type Role,
  role,
  ROLES,
} from "../../../selection/inspector.ts";
import { goToHead, HeadGrid } from "./grid.tsx";
import { EARNS, headRoles, NAMES } from "../../../widgets/data/head_roles.ts";
import { hasRoles, inTower, ranked } from "./roles.ts";

/** The most tokens along a tile's side, and the most cells in the whole grid. */
const [SIDE, CELLS] = [24, 2 ** 20];
const LISTED = 6;

interface BestProps {
  shown: Live;
  role: Role;
  heads: ReturnType<typeof ranked>;
}

function Best({ shown: { model, stack, block, head }, role, heads }: BestProps) {
  const labelled = NAMES[role].badge ? heads.filter(({ score }) => score >= EARNS) : [];
  const off = labelled.flatMap((own) => switchedOff({ kind: "head", model, stack, ...own }));
  return (
    <>
      <Bars
        reach={1}
        format={(score) => score.toFixed(3)}
        rows={heads.slice(0, LISTED).map((own) => ({
          label: `block ${own.block}, head ${own.head}`,
          value: own.score,
          kind: own.score >= EARNS ? "strong" : "weak",
          selected: own.block === block && own.head === head,
          onPick: () => goToHead(own),
        }))}
      />
      {off.length > 0 && (
        <div class="edit-actions">
          <Needs ability="edit">
            <EditToggle edits={off}>
              {`Switch off the ${counted(off.length, "head")} over ${EARNS}`}
            </EditToggle>
          </Needs>
        </div>
      )}
    </>
  );
}

function Roles({ shown }: { shown: Live }) {
  const { block, head } = shown;
  const chosen = role.value;
  const scores = headRoles(shown, chosen);
  async function findInduction() {
    role.value = "induction";
    goToHead(ranked(inTower(shown, await scores.load()), "induction")[0]);
  }
  return (
    <Measured
      name="roles"
      title="What heads do"
      note={chosen ? "mean weight" : `block ${block}, head ${head}`}
      lesson={chosen
        ? `These heads look most at ${
          NAMES[chosen].target
        }. Measured on random tokens said twice; ${EARNS} earns the label.`
        : "Measured on random tokens said twice. An induction head finds what came after this token last time, which is how a model continues a pattern."}
      sources={{ scores }}
      controls={
        <>
          {isEdited(shown) && <p class="lesson">These are of the model without your edits.</p>}
          <button type="button" class="button find" onClick={() => perform(findInduction)}>
            Find the induction heads
          </button>
          <Options<Role | null>
            label="Colour the grid by"
            options={[
              [null, "This prompt"],
              ...ROLES.map((own): [Role, string] => [own, NAMES[own].name]),
            ]}
            value={chosen}
            onPick={(own) => (role.value = own)}
          />
        </>
      }
    >
      {({ scores }) =>
        chosen
          ? <Best shown={shown} role={chosen} heads={ranked(inTower(shown, scores), chosen)} />
          : (
            <Facts
              facts={ROLES.map((own) => [
                NAMES[own].name,
                inTower(shown, scores)[own][block][head].toFixed(3),
              ])}
            />
          )}
    </Measured>
  );
}

function Grid({ shown }: { shown: Live }) {
  const { model: { spec: { heads } }, blocks, tokens, keys, cross, pattern } = shown;
  const chosen = hasRoles(shown) && role.value;
  const most = Math.min(SIDE, Math.floor(Math.sqrt(CELLS / blocks / heads)));
  const [side, across] = [tokens, keys].map(({ length }) => Math.min(length, most));
  const section = {
    title: `All ${counted(blocks * heads, cross ? "cross head" : "head")}`,
    note: "blocks up, heads across",
  };
  return chosen
    ? (
      <Measured
        key="roles"
        name="head-map broad"
        {...section}
        sources={{ scores: headRoles(shown, chosen) }}
      >
        {({ scores }) => (
          <>
            <HeadGrid
              shown={shown}
              values={Float32Array.from(inTower(shown, scores)[chosen].flat())}
              side={1}
              describe={(score) => `${chosen} ${score.toPrecision(4)}`}
            />
            <p class="footnote">
              0<i class="ramp linear" />1: weight on {NAMES[chosen].target}.
            </p>
          </>
        )}
      </Measured>
    )
    : (
      <Measured
        key="patterns"
        name="head-map broad"
        {...section}
        sources={{ patterns: tensor(shown, inEveryBlock(pattern), `:,:,:${side},:${across}`) }}
      >
        {({ patterns: { values } }) => (
          <>
            <HeadGrid
              {...{ shown, values, side, across }}
              describe={(weight, row, column) =>
                `position ${row} on ${column}, ${weight.toPrecision(4)}`}
            />
            <p class="footnote">
              Rows look at columns: 0<i class="ramp" />1. Click a head to go there.
              {most < Math.max(tokens.length, keys.length) &&
                ` Only the first ${most} tokens are drawn.`}
            </p>
          </>
        )}
      </Measured>
    );
}

export function EveryHeadPanel({ shown }: PanelProps) {
  return (
    <>
      {hasRoles(shown) && <Roles shown={shown} />}
      <Grid shown={shown} />
    </>
  );
}
