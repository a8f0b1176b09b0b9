import { sharedHead } from "../../../model/parts.ts";
import { mean, peak } from "../../../basics/arrays.ts";
import { followed, TokenName } from "../../../widgets/controls/token_text.tsx";
import { tracer } from "../../../selection/trace/starts.ts";
import { normPlace } from "../../../model/roles/norms.ts";
import { subjectOf } from "../../../model/roles/table.ts";
import { tensor, weight } from "../../../widgets/data/sources.ts";
import { BarRow } from "../../../widgets/marks/bar_row.tsx";
import { worked } from "../../../widgets/marks/cells.tsx";
import { Profile } from "../../../widgets/marks/profile.tsx";
import { HeadRange, Pager } from "../../../widgets/pickers.tsx";
import { type Fact, Facts, Measured } from "../../../widgets/section.tsx";
import { byHand, followToken, type PanelProps } from "../../../selection/inspector.ts";
import { positionsIn, stretchAround } from "../../../basics/stretch.ts";

export function NormPanel({ shown, part }: PanelProps) {
  const { model, position, tokens, head } = shown;
  const norm = part.name.replace(/\.\w+$/, "");
  const described = (step: string) => model.parts.find(({ name }) => name === `${norm}.${step}`)!;
  const ofHead = part.axes.length > 2;
  const inHead = ofHead ? [part.axes[1] === "head" ? head : sharedHead(model.spec, head)] : [];
  const own = (name: string, rows = `${position}`) => tensor(shown, name, [rows, ...inHead].join());
  const trace = (name: string, token = position) => tracer(shown, name, token, ...inHead);
  const offset = model.spec.gain_offset;
  const [input] = described("scale").reads;
  const centred = model.spec.norm === "layer";
  const steps = {
    before: own(input),
    scale: own(`${norm}.scale`),
    normalized: own(`${norm}.normalized`),
    after: own(`${norm}.out`),
  };
  const [gain, bias] = described("out").weights.map(({ name }) => weight(shown, name));
  const stretch = stretchAround(position, 16, tokens.length);
  return (
    <>
      <Measured
        name="norm-steps"
        title={<>{followed(shown)} before and after</>}
        note={!byHand.value && "a spike for each channel"}
        controls={ofHead && <HeadRange shown={shown} />}
        sources={steps}
        results={["scale", "normalized", "after"]}
      >
        {({ before, scale, normalized, after }) => (
          <>
            <Profile label="Before" values={before.values} onTrace={trace(input)} />
            <Facts
              facts={[
                [`Mean, ${centred ? "subtracted" : "left in"}`, worked(mean(before.values))],
                ["Divisor s", worked(scale.values[0])],
              ]}
            />
            <Profile
              label="Divided: same shape, standard size"
              values={normalized.values}
              onTrace={trace(`${norm}.normalized`)}
            />
            <Profile
              label={`After the learned gain${bias ? " and bias" : ""}`}
              values={after.values}
              onTrace={trace(`${norm}.out`)}
            />
          </>
        )}
      </Measured>
      <Measured
        name="norm-channel"
        title="One channel, worked through"
        note="the largest"
        sources={{ ...steps, gain, ...bias && { bias } }}
        results={["normalized", "after"]}
      >
        {(data) => {
          const channel = peak(data.before.values);
          const of = ({ values }: { values: Float32Array }) => worked(values[channel]);
          const shift: Fact = ["− mean", worked(mean(data.before.values))];
          return (
            <Facts
              facts={[
                [`Channel ${channel}`, of(data.before)],
                ...centred ? [shift] : [],
                ["÷ divisor", worked(data.scale.values[0])],
                ["= normalized", of(data.normalized)],
                offset
                  ? [
                    `× (${offset} + ${of(data.gain)})`,
                    worked(offset + data.gain.values[channel]),
                  ]
                  : ["× gain", of(data.gain)],
                ...data.bias ? [["+ bias", of(data.bias)] as Fact] : [],
                ["= output", of(data.after)],
              ]}
            />
          );
        }}
      </Measured>
      <Measured
        name="divisors"
        title="Each token has its own divisor"
        lesson={normPlace(subjectOf(model, part)).effect}
        sources={{ scales: own(`${norm}.scale`, `${stretch.start}:${stretch.stop}`) }}
        results={["scales"]}
      >
        {({ scales: { values } }) => (
          <>
            <ol class="bar-rows">
              {positionsIn(stretch).map((token, at) => (
                <BarRow
                  key={token}
                  label={<TokenName tokens={tokens} position={token} />}
                  share={values[at] / Math.max(...values)}
                  value={worked(values[at])}
                  title={values[at].toPrecision(7)}
                  selected={token === position}
                  onPick={() => followToken(shown, token)}
                  onTrace={trace(`${norm}.scale`, token)}
                />
              ))}
            </ol>
            <Pager shown={shown} stretch={stretch} />
          </>
        )}
      </Measured>
    </>
  );
}
