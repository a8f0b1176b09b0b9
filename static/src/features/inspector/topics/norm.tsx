import { sharedHead } from "../../../model/parts.ts";
import { mean, peak } from "../../../basics/arrays.ts";
import { followed, TokenName } from "../../../widgets/controls/token_text.tsx";
import { tracer } from "../../../selection/trace/starts.ts";
import { normPlace } from "../../../model/roles/norms.ts";
import { subjectOf } from "../../../model/roles/table.ts";
import { slice, tensor, weight } from "../../../widgets/data/sources.ts";
import { Bars } from "../../../widgets/marks/bar_row.tsx";
import { worked } from "../../../widgets/marks/cells.tsx";
import { Profile } from "../../../widgets/marks/profile.tsx";
import { HeadRange, Pager } from "../../../widgets/pickers.tsx";
import { type Fact, Facts, Measured } from "../../../widgets/section.tsx";
import { byHand, followToken, type PanelProps } from "../../../selection/inspector.ts";
import { positionsIn, stretchAround } from "../../../basics/stretch.ts";

export function NormPanel({ shown, part }: PanelProps) {
  const { model, position, tokens, head } = shown;
  // A norm's three parts follow one another.
  const first = model.parts.indexOf(part) - ["divisor", "normalized", "norm"].indexOf(part.role);
  const [divisor, divided, output] = model.parts.slice(first, first + 3);
  const [{ centred }, offset] = [divisor.settings, Number(output.settings.offset)];
  // Where all heads share one divisor, they are drawn as one vector.
  const ofHead = divisor.axes.length > 2;
  const inHead = ofHead ? [part.axes[1] === "head" ? head : sharedHead(model, head)] : [];
  const headWidth = !ofHead && output.axes.length > 2 ? model.sizes.head_channel : 0;
  const own = (name: string) => slice(shown, name, position, ...inHead);
  const steps = {
    before: own(divisor.reads[0]),
    scale: own(divisor.name),
    normalized: own(divided.name),
    after: own(output.name),
  };
  const [gain, bias] = output.weights.map(({ name }) => weight(shown, name));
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
            <Profile label="Before" {...before} />
            <Facts
              facts={[
                [`Mean, ${centred ? "subtracted" : "left in"}`, worked(mean(before.values))],
                ["Divisor s", worked(scale.values[0])],
              ]}
            />
            <Profile label="Divided: same shape, standard size" {...normalized} />
            <Profile label={`After the learned gain${bias ? " and bias" : ""}`} {...after} />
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
                [
                  headWidth
                    ? `Head ${Math.floor(channel / headWidth)}, channel ${channel % headWidth}`
                    : `Channel ${channel}`,
                  of(data.before),
                ],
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
        sources={{
          scales: tensor(
            shown,
            divisor.name,
            [`${stretch.start}:${stretch.stop}`, ...inHead].join(),
          ),
        }}
        results={["scales"]}
      >
        {({ scales: { values } }) => (
          <>
            <Bars
              format={worked}
              rows={positionsIn(stretch).map((token, at) => ({
                label: <TokenName tokens={tokens} position={token} />,
                value: values[at],
                selected: token === position,
                onPick: () => followToken(shown, token),
                onTrace: tracer(shown, divisor.name, token, ...inHead),
              }))}
            />
            <Pager shown={shown} stretch={stretch} />
          </>
        )}
      </Measured>
    </>
  );
}
