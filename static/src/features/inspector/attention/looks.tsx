import { useRef } from "preact/hooks";
import { blockName } from "../../../model/parts.ts";
import { sum } from "../../../basics/arrays.ts";
import { headColour } from "../../../basics/colour.ts";
import { useHeight } from "../../../widgets/controls/size.ts";
import { followed, TokenName } from "../../../widgets/controls/token_text.tsx";
import { EditActions } from "../../../widgets/edit_actions.tsx";
import { cutThreads } from "../../../selection/edits/state.ts";
import { headWeights } from "../../../selection/shown.ts";
import { formatCount } from "../../../basics/numbers.ts";
import { tracer } from "../../../selection/trace/starts.ts";
import { Bars } from "../../../widgets/marks/bar_row.tsx";
import { slice } from "../../../widgets/data/sources.ts";
import { type Live, sized } from "../../../selection/inspector.ts";
import { Section } from "../../../widgets/section.tsx";
import { seen, strongestSeen } from "./keys.ts";
import { targetIn } from "../../../widgets/edit_menu.tsx";
import { decimals } from "../../../widgets/marks/cells.tsx";

const NOTABLE = 0.05;

/** Where the followed token looks in the selected head: as many of its sources as fit. */
export function Looks({ shown }: { shown: Live }) {
  const { model, head, position, keys, sublayer, pattern } = shown;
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
  const bars = listed.map((at) => ({
    label: (
      <>
        {others > 0 && <code>{at}</code>}
        <TokenName tokens={keys} position={at} />
      </>
    ),
    value: weights[at],
    title: `Position ${at}: ${weights[at].toPrecision(7)}`,
    kind: weights[at] >= NOTABLE ? "strong" as const : undefined,
    onTrace: tracer(shown, pattern.name, head, position, at),
    actions: <EditActions target={targetIn(shown, { kind: "thread", query: position, key: at })} />,
  }));
  const last = { label: `${formatCount(others)} others`, value: rest, kind: "rest" } as const;
  return (
    <Section
      name="looks"
      title={<>Where {followed(shown)} looks in head {head}</>}
      note={others ? `top ${listed.length}` : `sums to ${Number(sum(weights).toFixed(2))}`}
      offers={[slice(shown, pattern.name, head, position)]}
    >
      <Bars
        list={list}
        rows={others > 0 ? [...bars, last] : bars}
        format={(weight) => decimals(weight, 3)}
        fill={headColour(head, model.sizes.head)}
      />
    </Section>
  );
}
