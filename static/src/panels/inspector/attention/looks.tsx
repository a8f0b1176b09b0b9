import { useRef } from "preact/hooks";
import { headColour } from "../../../colour.ts";
import { useHeight } from "../../../controls/height.ts";
import { Followed, TokenName } from "../../../controls/token_text.tsx";
import { headWeights } from "../../../state/shown.ts";
import { formatCount } from "../../../text/numbers.ts";
import { BarRow } from "../marks/bar_row.tsx";
import { inBlock } from "../data/sources.ts";
import { type Live, sized } from "../state.ts";
import { Section } from "../section.tsx";
import { strongest } from "../strongest.ts";

const NOTABLE = 0.05;

/** Where the followed token looks in the selected head: as many of its sources as fit. */
export function Looks({ shown }: { shown: Live }) {
  const { model, head, position, run: { tokens } } = shown;
  const weights = headWeights(shown).subarray(0, position + 1);
  const list = useRef<HTMLOListElement>(null);
  const rows = Math.floor(useHeight(list) / sized(15, 24));
  const listed = strongest(weights, weights.length > rows ? rows - 1 : rows);
  const others = weights.length - listed.length;
  const rest = weights.reduce((sum, weight, at) => (listed.includes(at) ? sum : sum + weight), 0);
  const longest = Math.max(rest, ...weights);
  return (
    <Section
      name="looks"
      title={
        <>
          Where <Followed tokens={tokens} position={position} /> looks in head {head}
        </>
      }
      note={others ? `top ${listed.length}` : "sums to 1"}
      offers={[inBlock(shown, "attn.pattern", `${head},${position}`)]}
    >
      <ol ref={list} class="bar-rows" style={{ "--fill": headColour(head, model.spec.heads) }}>
        {listed.map((at) => (
          <BarRow
            key={at}
            label={
              <>
                {others > 0 && <code>{at}</code>}
                <TokenName tokens={tokens} position={at} />
              </>
            }
            share={weights[at] / longest}
            value={weights[at].toFixed(3)}
            title={`Position ${at}: ${weights[at].toPrecision(7)}`}
            kind={weights[at] >= NOTABLE ? "strong" : "weak"}
          />
        ))}
        {others > 0 && (
          <BarRow
            label={`${formatCount(others)} others`}
            share={rest / longest}
            value={rest.toFixed(3)}
            title={rest.toPrecision(7)}
            kind="rest"
          />
        )}
      </ol>
    </Section>
  );
}
