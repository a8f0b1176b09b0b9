import { hasStep, seenKeys, withRole } from "../../../model/parts.ts";
import { strongest } from "../../../basics/arrays.ts";
import { Followed, followed } from "../../../widgets/controls/token_text.tsx";
import { useLatest, useLoaded } from "../../../widgets/data/loaded.ts";
import { tensor } from "../../../widgets/data/sources.ts";
import { BlockRange, HeadRange, Range } from "../../../widgets/pickers.tsx";
import { Section } from "../../../widgets/section.tsx";
import { type Live, pairedKey, type PanelProps, unit } from "../../../selection/inspector.ts";
import { within } from "../../../selection/choose.ts";
import { headWeights } from "../../../selection/shown.ts";
import { formatValue } from "../../../basics/numbers.ts";
import { EditActions } from "../../../widgets/edit_actions.tsx";
import { routerIn } from "../../../model/roles/mixture.ts";
import { useExpert } from "../../../widgets/data/routing.ts";
import { ExpertEdits } from "../../../widgets/expert_edits.tsx";
import { Field, WhichAttention } from "../../../widgets/fields.tsx";

function Thread({ shown }: { shown: Live }) {
  const { block, head, position: query, keys, mask } = shown;
  const [start, stop] = seenKeys(mask, query, keys.length);
  const weights = headWeights(shown).subarray(0, stop);
  const key = Math.max(start, within(pairedKey.value ?? strongest(weights, 1)[0], stop));
  return (
    <>
      <Range
        label="Thread to"
        value={key}
        min={start}
        max={stop - 1}
        onPick={(at) => (pairedKey.value = at)}
      >
        <Followed tokens={keys} position={key} />
      </Range>
      <div class="edit-row">
        <EditActions target={{ kind: "thread", block, head, query, key }} />
        <small>{followed(shown)} gives it {weights[key].toFixed(3)}</small>
      </div>
    </>
  );
}

function Unit({ shown, part }: PanelProps) {
  const loaded = useLoaded({ units: tensor(shown, part.name, `${shown.position}`) });
  const values = useLatest(loaded)?.units.values;
  if (!values) return null;
  const chosen = within(unit.value ?? strongest(values, 1)[0], values.length);
  return (
    <div data-behind={!loaded}>
      <Field label="MLP unit">
        <input
          type="number"
          min={0}
          max={values.length - 1}
          required
          value={chosen}
          onInput={({ currentTarget: input }) =>
            input.validity.valid && (unit.value = input.valueAsNumber)}
        />
      </Field>
      <div class="edit-row">
        <EditActions target={{ kind: "unit", block: shown.block, unit: chosen }} />
        <small>{formatValue(values[chosen])} for {followed(shown)}</small>
      </div>
    </div>
  );
}

function Expert({ shown }: { shown: Live }) {
  const expert = useExpert(shown);
  return expert === null ? null : <ExpertEdits shown={shown} expert={expert} />;
}

export function SwitchOff({ shown }: { shown: Live }) {
  const { model, block, head } = shown;
  const units = withRole(shown, "units");
  return (
    <Section
      name="edit-tool switch-off"
      title="Switch something off"
      lesson={"What it would have written becomes 0. A cut thread's weight goes to no other token." +
        (hasStep(model, "sum_norm") ? " The norms on the stream still apply." : "") +
        (routerIn(shown) ? " An expert's place goes to the next best." : "")}
    >
      <BlockRange shown={shown} />
      <WhichAttention shown={shown} />
      <div class="edit-row">
        {(["block", "attention", "mlp"] as const).map((kind) => (
          <EditActions key={kind} target={{ kind, block }} brief />
        ))}
      </div>
      <HeadRange shown={shown} />
      <div class="edit-row">
        <EditActions target={{ kind: "head", block, head }} />
      </div>
      <Thread shown={shown} />
      {units && <Unit shown={shown} part={units} />}
      {routerIn(shown) && <Expert shown={shown} />}
    </Section>
  );
}
