/** A mixture's share by expert, and one expert's by unit. */

import type { ComponentChildren } from "preact";
import { can, ifAble } from "../../../api/backend.ts";
import { sum } from "../../../basics/arrays.ts";
import { formatPercent } from "../../../basics/numbers.ts";
import { mlpPart } from "../../../model/roles/mixture.ts";
import { expert as selected } from "../../../selection/inspector.ts";
import { ROUNDING } from "../../../selection/sweeps/map.ts";
import { tracer } from "../../../selection/trace/starts.ts";
import { logitSplit, mlpShares, type WhyProps } from "../../../widgets/data/by_source.ts";
import { routingOf, useExpert } from "../../../widgets/data/routing.ts";
import { type Entry, Ledger } from "../../../widgets/ledger.tsx";
import { Measured } from "../../../widgets/section.tsx";
import { largestShares } from "../../../widgets/shares.ts";

const LISTED = 6;

function ByUnit({ shown, goal, expert }: WhyProps & { expert: number }) {
  const shares = mlpShares(shown, goal, "units", expert);
  return (
    <Measured
      name="expert-writer"
      title={`Expert ${expert}, by unit`}
      note={can("trace") && "click to trace"}
      sources={{ shares, routing: routingOf(shown) }}
      offers={[shares]}
      edits={[{ kind: "expert", block: shown.block, expert }]}
    >
      {({ shares: { values }, routing }) => {
        const choice = routing.experts[shown.position].indexOf(expert);
        if (choice < 0) return <p class="footnote">It was not chosen, so it wrote nothing.</p>;
        const trace = (unit: number) =>
          tracer(shown, mlpPart(shown, "units")!.name, shown.position, choice, unit);
        const unit = (at: number) => ({ label: `unit ${at}`, onPick: ifAble("trace", trace(at)) });
        return (
          <Ledger
            rows={largestShares(values as number[], LISTED, "unit", unit)}
            total={{ label: "Its share", value: sum(values as number[]) }}
          />
        );
      }}
    </Measured>
  );
}

export function ExpertShares(
  { shown, goal, controls }: WhyProps & { controls: ComponentChildren },
) {
  const { block, position } = shown;
  const [shares, expert] = [mlpShares(shown, goal, "experts"), useExpert(shown)];
  return (
    <>
      <Measured
        name="writer"
        title={`MLP ${block}, by expert`}
        note="click one"
        sources={{ shares, routing: routingOf(shown), split: logitSplit(shown, goal) }}
        offers={[shares]}
        edits={[{ kind: "mlp", block }]}
        controls={controls}
      >
        {({ shares, routing: { experts, weights }, split }) => {
          const [values, chosen] = [shares.values as number[], experts[position]];
          const rows = [...new Set(chosen)].filter((own) => own !== null).map((own): Entry => ({
            label: (
              <>
                expert {own}{" "}
                <small>at {formatPercent(Number(weights[position][chosen.indexOf(own)]))}</small>
              </>
            ),
            value: values[own],
            selected: own === expert,
            onPick: () => (selected.value = own),
          })).sort((a, b) => Math.abs(b.value) - Math.abs(a.value));
          const unexplained = split.mlps[block] - sum(values);
          if (shown.recipe.edits?.length && Math.abs(unexplained) > ROUNDING) {
            rows.push({ label: "edits to this MLP", value: unexplained });
          }
          return <Ledger rows={rows} total={{ label: "Its share", value: split.mlps[block] }} />;
        }}
      </Measured>
      {expert !== null && <ByUnit {...{ shown, goal, expert }} />}
    </>
  );
}
