/** T5's positions: a learned bias on the scores, for each head and distance. */

import { upTo } from "../../../basics/arrays.ts";
import { headColour } from "../../../basics/colour.ts";
import { followed, NumberedToken } from "../../../widgets/controls/token_text.tsx";
import { formatLogit, formatValue, signed } from "../../../basics/numbers.ts";
import { tracer } from "../../../selection/trace/starts.ts";
import { tensor, weight } from "../../../widgets/data/sources.ts";
import { Bars } from "../../../widgets/marks/bar_row.tsx";
import { Drawing } from "../../../widgets/marks/drawing.tsx";
import { tipped } from "../../../widgets/marks/tip.tsx";
import { HeadButton, HeadRange } from "../../../widgets/pickers.tsx";
import { Measured } from "../../../widgets/section.tsx";
import type { PanelProps } from "../../../selection/inspector.ts";
import { positionsIn, stretchAround } from "../../../basics/stretch.ts";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, FOOT] = [300, 150, 34, 16, 6, 34];

/** Near distances have a bucket each, so they get most of the axis. */
const spread = (distance: number) => Math.sign(distance) * Math.log1p(Math.abs(distance) / 4);

/** From 0 to 1 each way: a step for each distance, from the least bias to the most. */
function scales(distances: number[], biases: number[]) {
  const [from, to] = [spread(distances[0] - 0.5), spread(distances.at(-1)! + 0.5)];
  const [least, most] = [Math.min(0, ...biases), Math.max(0, ...biases)];
  const x = (distance: number) => (spread(distance) - from) / (to - from);
  const y = (bias: number) => (most - bias) / (most - least || 1);
  const steps = (across: (share: number) => number, down: (share: number) => number) =>
    `M${across(0)} ${down(y(biases[0]))}` +
    distances.map((own, at) => `V${down(y(biases[at]))}H${across(x(own + 0.5))}`).join("");
  return { x, y, least, most, steps };
}

function Steps(
  { distances, biases, buckets, colour }:
    & Record<"distances" | "biases" | "buckets", number[]>
    & { colour: string },
) {
  const { x, y, least, most, steps } = scales(distances, biases);
  const across = (share: number) => LEFT + share * (WIDTH - LEFT - RIGHT);
  const down = (share: number) => TOP + share * (HEIGHT - TOP - FOOT);
  const reach = -distances[0];
  const ticks = [-reach, -32, -8, -2, 0, 2, 8, 32, reach]
    .filter((own) =>
      own <= distances.at(-1)! && (Math.abs(own) === reach || Math.abs(own) * 2 <= reach)
    );
  function describe(share: number) {
    const at = distances.findIndex((own) => across(x(own + 0.5)) >= share * WIDTH);
    return `distance ${signed(distances.at(at)!)}, bucket ${buckets.at(at)}: ${
      formatValue(biases.at(at)!)
    }`;
  }
  return (
    <Drawing name="bias">
      <svg
        class="curve"
        role="img"
        aria-label="The head's bias against distance"
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        {...tipped(describe)}
      >
        <path
          class="axis"
          d={`M${LEFT} ${down(y(0))}H${across(1)}M${across(x(0))} ${TOP}V${down(1)}`}
        />
        {[least, most].map((bias, at) => (
          <text key={at} x={LEFT - 4} y={down(y(bias)) + 4} text-anchor="end">
            {signed(Number(bias.toFixed(1)))}
          </text>
        ))}
        {ticks.map((own) => (
          <text key={own} x={across(x(own))} y={HEIGHT - 16} text-anchor="middle">
            {signed(own)}
          </text>
        ))}
        <text x={across(0.5)} y={HEIGHT - 3} text-anchor="middle">
          key's position less the query's
        </text>
        <path class="bias" stroke={colour} stroke-width={1.75} d={steps(across, down)} />
      </svg>
    </Drawing>
  );
}

export function LearnedBias({ shown, part }: PanelProps) {
  const { model: { spec }, head } = shown;
  const masked = !part.on_source;
  const { count, reach } = spec.buckets!;
  return (
    <Measured
      name="learned-bias"
      title={`Head ${head}'s bias, by distance`}
      note={`${count} buckets`}
      lesson={`A high bias draws attention, whatever the words. Near distances have a bucket each, and far ones share.${
        masked ? " Later keys are masked." : ""
      }`}
      sources={{
        table: weight(shown, `${part.name}.weight`),
        buckets: weight(shown, `${part.name}.buckets`),
      }}
    >
      {({ table, buckets: { values } }) => {
        const distances = positionsIn({ start: -reach, stop: masked ? 1 : reach + 1 });
        const buckets = distances.map((distance) => values[distance + reach]);
        const biasesOf = (own: number) => buckets.map((at) => table.values[at * spec.heads + own]);
        return (
          <>
            <Steps
              {...{ distances, buckets }}
              biases={biasesOf(head)}
              colour={headColour(head, spec.heads)}
            />
            <div class="head-grid" style={{ "--columns": spec.heads > 12 ? 8 : 4 }}>
              {upTo(spec.heads).map((own) => (
                <HeadButton key={own} shown={shown} head={own}>
                  <svg class="thumbnail" viewBox="0 0 2 1" aria-hidden="true">
                    <path
                      d={scales(distances, biasesOf(own)).steps(
                        (x) => 2 * x,
                        (y) => 0.05 + 0.9 * y,
                      )}
                    />
                  </svg>
                </HeadButton>
              ))}
            </div>
            <p class="footnote">Each head is drawn to its own scale.</p>
          </>
        );
      }}
    </Measured>
  );
}

export function AddedBias({ shown, part }: PanelProps) {
  const { tokens, position, head } = shown;
  const masked = !part.on_source;
  const stretch = stretchAround(position, 16, masked ? position + 1 : tokens.length);
  return (
    <Measured
      name="added-bias"
      title={<>Added to the scores of {followed(shown)}</>}
      note="distance, key"
      sources={{
        bias: tensor(shown, part.name, `${head},${position},${stretch.start}:${stretch.stop}`),
      }}
      results={["bias"]}
      controls={<HeadRange shown={shown} />}
    >
      {({ bias: { values } }) => (
        <Bars
          signed
          format={(value) => formatLogit(value, "+")}
          rows={positionsIn(stretch).map((key, at) => ({
            label: <NumberedToken tokens={tokens} position={key} number={signed(key - position)} />,
            value: values[at],
            onTrace: tracer(shown, part.name, head, position, key),
          }))}
        />
      )}
    </Measured>
  );
}
