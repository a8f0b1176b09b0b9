import { formatCount, formatValue } from "../../../text/numbers.ts";
import { aboutModel } from "../data/sources.ts";
import { ScoredRows } from "../marks/bar_row.tsx";
import { followed } from "../pickers.tsx";
import { Measured } from "../section.tsx";
import type { PanelProps } from "../state.ts";
import { length } from "../vectors.ts";
import { FollowedVector, TokenMap } from "./values.tsx";

export function EmbeddingPanel({ shown, part }: PanelProps) {
  const { run: { tokens }, position, model: { spec } } = shown;
  const token = tokens[position].id;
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
        name={part.name}
        title="Text, id, vector"
        note="length"
        lesson={`The text is cut into pieces from a fixed list of ${
          formatCount(spec.vocabulary)
        }. The same id always gets the same vector.`}
        between={(at) => <code>{tokens[at].id}</code>}
        after={(values) => formatValue(length(values))}
      />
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
