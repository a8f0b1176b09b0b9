import { useRef } from "preact/hooks";
import { headColour } from "../../../colour.ts";
import { useHeight } from "../../../controls/height.ts";
import { Followed, TokenName } from "../../../controls/token_text.tsx";
import { EditActions } from "../../../edits/actions.tsx";
import { cutThreads } from "../../../edits/state.ts";
import { headWeights } from "../../../state/shown.ts";
import { formatCount } from "../../../text/numbers.ts";
import { blockTracer } from "../../../trace/starts.ts";
import { BarRow } from "../marks/bar_row.tsx";
import { inBlock } from "../data/sources.ts";
import { type Live, sized } from "../state.ts";
import { Section } from "../section.tsx";
import { strongest } from "../strongest.ts";
import { sum } from "../vectors.ts";

const NOTABLE = 0.05;

/** Where the followed token looks in the selected head: as many of its sources as fit. */
export function Looks({ shown }: { shown: Live }) {
  const { model, block, head, position, run: { tokens } } = shown;
  const weights = headWeights(shown).subarray(0, position + 1);
  const list = useRef<HTMLOListElement>(null);
  const rows = Math.floor(useHeight(list) / sized(15, 24));
  // A cut thread stays listed, so that it can be mended.
  const ranked = weights.slice();
  for (const cut of cutThreads.value) {
    if (cut.block === block && cut.head === head && cut.query === position) ranked[cut.key] = 1;
  }
  const listed = strongest(ranked, weights.length > rows ? rows - 1 : rows);
  const others = weights.length - listed.length;
  const rest = weights.reduce((all, weight, at) => (listed.includes(at) ? all : all + weight), 0);
  const longest = Math.max(rest, ...weights);
  return (
    <Section
      name="looks"
      title={
        <>
          Where <Followed tokens={tokens} position={position} /> looks in head {head}
        </>
      }
      note={others ? `top ${listed.length}` : `sums to ${Number(sum(weights).toFixed(2))}`}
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
            onTrace={blockTracer(shown, "attn.pattern", head, position, at)}
            actions={
              <EditActions target={{ kind: "thread", block, head, query: position, key: at }} />
            }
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
