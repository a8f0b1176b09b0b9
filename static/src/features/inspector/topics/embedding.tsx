import { lengthOf } from "../../../basics/arrays.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { formatCount, formatValue } from "../../../basics/numbers.ts";
import { aboutModel, slice, weight } from "../../../widgets/data/sources.ts";
import { ScoredRows } from "../../../widgets/marks/bar_row.tsx";
import { Barcodes } from "../../../widgets/marks/barcodes.tsx";
import { printed } from "../../../widgets/marks/cells.tsx";
import { Measured } from "../../../widgets/section.tsx";
import type { PanelProps } from "../../../selection/inspector.ts";
import { FollowedVector, TokenMap } from "./values.tsx";

function Scaled({ shown, part, scale }: PanelProps & { scale: number }) {
  const { tokens, position } = shown;
  const { id } = tokens[position];
  return (
    <Measured
      name="embedding-scale"
      title={<>The scale, for {followed(shown)}</>}
      note="length"
      lesson="The table's rows are multiplied by a fixed number before they enter the stream."
      sources={{
        scaled: slice(shown, part.name, position),
        stored: weight(shown, part.weights[0].name, `${id}`),
      }}
      results={["scaled"]}
    >
      {({ stored, scaled }) => (
        <Barcodes
          rows={[{ label: `row ${id}`, ...stored }, { label: `× ${printed(scale)}`, ...scaled }]
            .map((own) => ({ ...own, after: formatValue(lengthOf(own.values)) }))}
        />
      )}
    </Measured>
  );
}

export function EmbeddingPanel({ shown, part }: PanelProps) {
  const { tokens, position, model: { spec } } = shown;
  const [token, scale] = [tokens[position].id, Number(part.settings.scale)];
  const nearest = aboutModel(
    shown,
    "neighbours/{token}",
    { token },
    "from exploded.analysis.vocabulary import neighbours",
    `neighbours(model, ${token})`,
  );
  return (
    <>
      <TokenMap
        shown={shown}
        part={part}
        title="Text, id, vector"
        ruled
        lesson={`The text is cut into pieces from a fixed list of ${
          formatCount(spec.vocabulary)
        }. The same id always gets the same vector.`}
        between={(at) => <code>{tokens[at].id}</code>}
      />
      {scale !== 1 && <Scaled {...{ shown, part, scale }} />}
      <Measured
        name="neighbours"
        title={<>Nearest to {followed(shown)}</>}
        note="cosine"
        lesson="Training tends to give tokens that are used alike vectors that point the same way. 1 is the same direction, and 0 is a right angle."
        sources={{ nearest }}
      >
        {({ nearest }) => <ScoredRows rows={nearest} reach={1} />}
      </Measured>
      <FollowedVector shown={shown} part={part} />
    </>
  );
}
