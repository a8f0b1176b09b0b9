import type { ComponentType } from "preact";
import { withRole } from "../../../model/parts.ts";
import { mean, strongest, upTo } from "../../../basics/arrays.ts";
import { robustRange } from "../../../basics/colour.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { formatCount } from "../../../basics/numbers.ts";
import { weight } from "../../../widgets/data/sources.ts";
import { Legend, Mosaic } from "../../../widgets/marks/mosaic.tsx";
import { Measured } from "../../../widgets/section.tsx";
import { type PanelProps, sized } from "../../../selection/inspector.ts";
import { AddedBias, LearnedBias } from "./bias.tsx";
import { Dials } from "./dials.tsx";
import { Order } from "./order.tsx";
import { Addition } from "./values.tsx";
import { Waves } from "./waves.tsx";

const [TABLE_COLUMNS, TABLE_ROWS] = [128, 32];

function Table({ shown, part }: PanelProps) {
  const { context, width, first_position } = shown.model.spec;
  const step = Math.ceil(context / TABLE_COLUMNS);
  return (
    <Measured
      name="position-table"
      title="The learned table"
      note={`positions 0 to ${formatCount(context - 1)}`}
      lesson="Each row is one channel, and each column a position. Where the colours change slowly, nearby positions get similar vectors."
      sources={{ table: weight(shown, part.weights[0].name, `${first_position || ""}::${step}`) }}
    >
      {({ table: { shape: [columns], values } }) => {
        const channels = upTo(width).map((channel) =>
          Float32Array.from(upTo(columns), (at) => values[at * width + channel])
        );
        // By mean size, so that position 0's few huge values do not choose the rows.
        const drawn = strongest(channels.map((own) => mean(own.map(Math.abs))), TABLE_ROWS);
        const cells = Float32Array.from(drawn.flatMap((channel) => [...channels[channel]]));
        const range = robustRange(cells);
        const sampled = step > 1 ? `, at one position in ${step}` : "";
        return (
          <>
            <Mosaic
              label="The position table"
              values={cells}
              {...{ columns, range }}
              height={sized("128px", "384px")}
              name={(cell) =>
                `position ${cell % columns * step}, channel ${drawn[Math.floor(cell / columns)]}`}
            />
            <Legend
              range={range}
              note={`The ${drawn.length} largest of ${formatCount(width)} channels${sampled}.`}
            />
          </>
        );
      }}
    </Measured>
  );
}

function Sum({ shown, part }: PanelProps) {
  const start = shown.model.parts.find(({ reads }) => reads.includes(part.name))!;
  const type = withRole(shown, "token_type");
  return (
    <Addition
      name="position-sum"
      title={<>{followed(shown)} at position {shown.position}</>}
      parts={[
        ["token", start.reads[0]],
        ...type ? [["+ type", type.name] as [string, string]] : [],
        ["+ position", part.name],
        [start.role === "stream" ? "= stream" : "= sum", start.name],
      ]}
      shown={shown}
    />
  );
}

/** By the part's op. */
const SECTIONS: Record<string, ComponentType<PanelProps>[]> = {
  embed: [Table, Sum],
  sinusoid: [Waves, Sum],
  relative_bias: [LearnedBias, AddedBias],
  turn: [Dials],
  rotate: [Dials],
};

export const PositionsPanel = (props: PanelProps) => (
  <>
    {SECTIONS[props.part.op]?.map((Own) => <Own key={Own} {...props} />)}
    <Order shown={props.shown} />
  </>
);
