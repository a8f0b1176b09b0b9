import { peak, strongest } from "../../../basics/arrays.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { within } from "../../../selection/choose.ts";
import { ACTIVATIONS } from "../../../model/activations.ts";
import { formatCount, formatPercent, formatValue } from "../../../basics/numbers.ts";
import { blockTracer, tracer } from "../../../selection/trace/starts.ts";
import { useLatest, useLoaded } from "../../../widgets/data/loaded.ts";
import { aboutModel, inBlock } from "../../../widgets/data/sources.ts";
import { targetIn } from "../../../widgets/edit_menu.tsx";
import { BarRow, ScoredRows } from "../../../widgets/marks/bar_row.tsx";
import { worked } from "../../../widgets/marks/cells.tsx";
import { Curve } from "../../../widgets/marks/curve.tsx";
import { Range } from "../../../widgets/pickers.tsx";
import { type Fact, Facts, Headline, Measured } from "../../../widgets/section.tsx";
import {
  type Live,
  type PanelProps,
  reachesLogits,
  sized,
  unit as chosenUnit,
} from "../../../selection/inspector.ts";
import { Operands } from "./operands.tsx";
import { TokenMap, Vector } from "./values.tsx";

const LISTED = 8;
const pick = (unit: number) => (chosenUnit.value = unit);
const own = (shown: Live, name: string) => inBlock(shown, `mlp.${name}`, `${shown.position}`);

const strongestUnits = (post: Float32Array) =>
  strongest(post.map(Math.abs), LISTED).sort((a, b) => Math.abs(post[b]) - Math.abs(post[a]));

function OnCurve({ shown, unit }: { shown: Live; unit: number }) {
  const { spec } = shown.model;
  const sources = {
    pre: own(shown, "pre"),
    activated: own(shown, spec.gated ? "gate" : "post"),
    ...spec.gated && { up: own(shown, "pre_linear"), post: own(shown, "post") },
  };
  return (
    <Measured
      name="unit-curve"
      title={`Unit ${unit} on its curve`}
      note={`dots: the top ${LISTED}`}
      edits={[targetIn(shown, { kind: "unit", unit })]}
      sources={sources}
      results={["activated", "post"]}
      controls={<Range label="Unit" value={unit} max={spec.units - 1} onPick={pick} />}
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

function Promotes({ shown, unit }: { shown: Live; unit: number }) {
  const block = `${shown.name}.mlp`;
  // The two lists must not meet in a small vocabulary.
  const count = Math.min(sized(5, 6), Math.ceil((shown.model.spec.vocabulary - 1) / 2) || 1);
  const promoted = aboutModel(
    shown,
    "units/{block}/{unit}",
    { block, unit, count },
    "from exploded.analysis.vocabulary import promoted",
    `promoted(model, "${block}", ${unit}, ${count})`,
  );
  return (
    <Measured
      name="promotes"
      title={`What unit ${unit} promotes`}
      note="and lowers"
      lesson="Its direct push on each logit, less the mean push on all tokens, for a value of +1 and before any norm's divisor. A negative value pushes the other way, and later blocks can undo it."
      sources={{ promoted }}
    >
      {({ promoted: { raised, lowered } }) => (
        <ScoredRows
          rows={[...raised, ...lowered.toReversed()]}
          reach={Math.max(raised[0].score, -lowered[0].score)}
        />
      )}
    </Measured>
  );
}

export function MlpPanel({ shown, part }: PanelProps) {
  const { units } = shown.model.spec;
  const sources = { post: own(shown, "post"), pre: own(shown, "pre") };
  const drawn = own(shown, part.name.split(".").at(-1)!);
  const loaded = useLoaded({ post: sources.post });
  const busiest = useLatest(loaded && peak(loaded.post.values));
  const wanted = chosenUnit.value ?? busiest;
  const unit = wanted === null ? null : within(wanted, units);
  return (
    <>
      <Operands shown={shown} part={part} />
      <Measured
        name="units"
        title={<>Every unit, for {followed(shown)}</>}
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
              <Vector
                values={drawn.values}
                noun="unit"
                onPick={pick}
                onTrace={tracer(shown, part.name, shown.position)}
              />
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
        {({ post: { values } }) => (
          <ol class="bar-rows">
            {strongestUnits(values).map((at, _, [first]) => (
              <BarRow
                key={at}
                label={`unit ${at}`}
                share={Math.abs(values[at] / values[first])}
                value={formatValue(values[at])}
                title={values[at].toPrecision(7)}
                signed={values[at]}
                selected={at === unit}
                onPick={() => pick(at)}
                onTrace={blockTracer(shown, "mlp.post", shown.position, at)}
              />
            ))}
          </ol>
        )}
      </Measured>
      {unit !== null && <OnCurve shown={shown} unit={unit} />}
      {unit !== null && reachesLogits(shown) && <Promotes shown={shown} unit={unit} />}
      <TokenMap
        shown={shown}
        name={part.name}
        title="Tokens by units"
        note={unit === null ? "" : `unit ${unit}`}
        noun="unit"
        after={(values) => unit !== null && formatValue(values[unit])}
        onPick={pick}
      />
    </>
  );
}
