import { useRef } from "preact/hooks";
import { blockName } from "../../../model/parts.ts";
import { sum } from "../../../basics/arrays.ts";
import { headColour } from "../../../basics/colour.ts";
import { useHeight } from "../../../widgets/controls/size.ts";
import { Followed, TokenName } from "../../../widgets/controls/token_text.tsx";
import { EditActions } from "../../../widgets/edit_actions.tsx";
import { cutThreads } from "../../../selection/edits/state.ts";
import { headWeights } from "../../../selection/shown.ts";
import { formatCount } from "../../../basics/numbers.ts";
import { blockTracer } from "../../../selection/trace/starts.ts";
import { BarRow } from "../../../widgets/marks/bar_row.tsx";
import { inAttention } from "../../../widgets/data/sources.ts";
import { type Live, sized } from "../../../selection/inspector.ts";
import { Section } from "../../../widgets/section.tsx";
import { seen, strongestSeen } from "./keys.ts";
import { targetIn } from "../../../widgets/edit_menu.tsx";
import { decimals } from "../../../widgets/marks/cells.tsx";

const NOTABLE = 0.05;

/** Where the followed token looks in the selected head: as many of its sources as fit. */
export function Looks({ shown }: { shown: Live }) {
  const { model, head, position, tokens, keys, sublayer } = shown;
  const [weights, { start, stop }] = [headWeights(shown), seen(shown)];
  const list = useRef<HTMLOListElement>(null);
  const rows = Math.floor(useHeight(list) / sized(15, 24));
  // A cut thread stays listed, so that it can be mended.
  const ranked = weights.slice();
  for (const cut of cutThreads.value) {
    if (
      blockName(cut.stack ?? null, cut.block) === shown.name &&
      (cut.sublayer ?? "attn") === sublayer && cut.head === head && cut.query === position
    ) {
      ranked[cut.key] = 1;
    }
  }
  const listed = strongestSeen(shown, ranked, stop - start > rows ? rows - 1 : rows);
  const others = stop - start - listed.length;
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
      offers={[inAttention(shown, "pattern", `${head},${position}`)]}
    >
      <ol ref={list} class="bar-rows" style={{ "--fill": headColour(head, model.spec.heads) }}>
        {listed.map((at) => (
          <BarRow
            key={at}
            label={
              <>
                {others > 0 && <code>{at}</code>}
                <TokenName tokens={keys} position={at} />
              </>
            }
            share={weights[at] / longest}
            value={decimals(weights[at], 3)}
            title={`Position ${at}: ${weights[at].toPrecision(7)}`}
            kind={weights[at] >= NOTABLE ? "strong" : "weak"}
            onTrace={blockTracer(shown, `${sublayer}.pattern`, head, position, at)}
            actions={
              <EditActions target={targetIn(shown, { kind: "thread", query: position, key: at })} />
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
