import { peak, strongest } from "../../../basics/arrays.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { within } from "../../../selection/choose.ts";
import { ACTIVATIONS } from "../../../model/activations.ts";
import { hasStep, sublayerName } from "../../../model/parts.ts";
import { mlpPart, unitCount } from "../../../model/roles/mixture.ts";
import { formatCount, formatPercent, formatValue } from "../../../basics/numbers.ts";
import { useLatest, useLoaded } from "../../../widgets/data/loaded.ts";
import { aboutModel, slice } from "../../../widgets/data/sources.ts";
import { targetIn } from "../../../widgets/edit_menu.tsx";
import { Bars, ScoredRows } from "../../../widgets/marks/bar_row.tsx";
import { worked } from "../../../widgets/marks/cells.tsx";
import { Curve } from "../../../widgets/marks/curve.tsx";
import { Range } from "../../../widgets/pickers.tsx";
import { type Fact, Facts, Headline, Measured } from "../../../widgets/section.tsx";
import { type PanelProps, sized, unit as chosenUnit } from "../../../selection/inspector.ts";
import { Operands } from "./operands.tsx";
import { TokenMap, Vector } from "./values.tsx";
import { answerCount, chancesOf } from "../../../model/task.ts";

const LISTED = 8;
const pick = (unit: number) => (chosenUnit.value = unit);

/** One MLP at the followed token. In a mixture it is `of` an expert, in a place among the chosen. */
interface Mlp extends PanelProps {
  of?: { expert: number; choice: number };
}

const rowOf = ({ shown, of }: Mlp, name: string) =>
  slice(shown, name, shown.position, ...of ? [of.choice] : []);
const own = (mlp: Mlp, role: string) => rowOf(mlp, mlpPart(mlp.shown, role)!.name);

/** What goes into the activation curve. */
const inputOf = (mlp: Mlp) =>
  own(mlp, mlp.shown.model.spec.gated ? "gate_projection" : "up_projection");

const strongestUnits = (post: Float32Array) =>
  strongest(post.map(Math.abs), LISTED).sort((a, b) => Math.abs(post[b]) - Math.abs(post[a]));

function OnCurve({ unit, ...mlp }: Mlp & { unit: number }) {
  const { shown, of: whose } = mlp;
  const { spec } = shown.model;
  const sources = {
    pre: inputOf(mlp),
    activated: own(mlp, spec.gated ? "gate" : "units"),
    ...spec.gated && { up: own(mlp, "up_projection"), post: own(mlp, "units") },
  };
  return (
    <Measured
      name="unit-curve"
      title={`Unit ${unit} on its curve`}
      note={`dots: the top ${LISTED}`}
      edits={whose ? [] : [targetIn(shown, { kind: "unit", unit })]}
      sources={sources}
      results={["activated", "post"]}
      controls={<Range label="Unit" value={unit} max={unitCount(shown) - 1} onPick={pick} />}
    >
      {({ pre, activated, up, post }) => {
        const of = ({ values }: typeof pre) => worked(values[unit]);
        const gating: Fact[] = up && post ? [["× up", of(up)], ["= unit", of(post)]] : [];
        return (
          <>
            <Curve
              name={spec.activation}
              points={[unit, ...strongestUnits((post ?? activated).values)]
                .map((at) => ({ name: `unit ${at}`, x: pre.values[at], y: activated.values[at] }))}
            />
            <Facts
              facts={[[`${ACTIVATIONS[spec.activation]}(${of(pre)})`, of(activated)], ...gating]}
            />
          </>
        );
      }}
    </Measured>
  );
}

function Promotes({ shown, part, of, unit }: Mlp & { unit: number }) {
  const block = sublayerName(part);
  // The two lists must not meet in a small vocabulary.
  const count = Math.min(sized(5, 6), Math.ceil((answerCount(shown.model) - 1) / 2) || 1);
  const promoted = aboutModel(
    shown,
    "units/{block}/{unit}",
    { block, unit, count, expert: of?.expert },
    "from exploded.analysis.vocabulary import promoted",
    `promoted(model, "${block}", ${unit}, ${count}${of ? `, expert=${of.expert}` : ""})`,
  );
  return (
    <Measured
      name="promotes"
      title={`What unit ${unit} promotes`}
      note="and lowers"
      lesson={`Its direct push on each logit, ${
        chancesOf(shown.model) === "softmax" ? "less the mean push on all of them, " : ""
      }for a value of +1 and before any norm's divisor. A negative value pushes the other way, and later blocks can undo it.`}
      sources={{ promoted }}
    >
      {({ promoted: { raised, lowered } }) => (
        <ScoredRows rows={[...raised, ...lowered.toReversed()]} />
      )}
    </Measured>
  );
}

export function MlpPanel(mlp: Mlp) {
  const [{ shown, part, of }, units] = [mlp, unitCount(mlp.shown)];
  const sources = { post: own(mlp, "units"), pre: inputOf(mlp) };
  const drawn = rowOf(mlp, part.name);
  const loaded = useLoaded({ post: sources.post });
  const busiest = useLatest(loaded && peak(loaded.post.values));
  const wanted = chosenUnit.value ?? busiest;
  const unit = wanted === null ? null : within(wanted, units);
  return (
    <>
      <Operands shown={shown} part={part} />
      <Measured
        name="units"
        title={<>{of ? `Expert ${of.expert}'s units` : "Every unit"}, for {followed(shown)}</>}
        note="click one"
        sources={{ drawn, pre: sources.pre }}
        offers={drawn.path === sources.pre.path ? [drawn] : [drawn, sources.pre]}
      >
        {({ drawn, pre }) => {
          const active = pre.values.filter((input) => input > 0).length;
          return (
            <>
              <Headline value={formatPercent(active / units)}>
                are active: {formatCount(active)} of {formatCount(units)} have a positive input.
              </Headline>
              <Vector {...drawn} axes={part.axes} onPick={pick} />
            </>
          );
        }}
      </Measured>
      <Measured
        name="strongest-units"
        title="The strongest units"
        note="click one"
        sources={{ post: sources.post }}
      >
        {({ post: { values, onTrace } }) => (
          <Bars
            signed
            format={formatValue}
            rows={strongestUnits(values).map((at) => ({
              label: `unit ${at}`,
              value: values[at],
              selected: at === unit,
              onPick: () => pick(at),
              onTrace: () => onTrace(at),
            }))}
          />
        )}
      </Measured>
      {unit !== null && <OnCurve {...mlp} unit={unit} />}
      {unit !== null && shown.tower.predicts && !hasStep(shown.model, "head_layer") && (
        <Promotes {...mlp} unit={unit} />
      )}
      {!of && (
        <TokenMap
          shown={shown}
          part={part}
          title="Tokens by units"
          note={unit === null ? "" : `unit ${unit}`}
          after={(values) => unit !== null && formatValue(values[unit])}
          onPick={pick}
        />
      )}
    </>
  );
}
