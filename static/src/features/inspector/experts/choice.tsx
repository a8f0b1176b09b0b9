/** The followed token's experts, against those that just missed. */

import { upTo } from "../../../basics/arrays.ts";
import { formatPercent, formatValue } from "../../../basics/numbers.ts";
import { withRole } from "../../../model/parts.ts";
import { routerIn } from "../../../model/roles/mixture.ts";
import { expert as selected, type Live } from "../../../selection/inspector.ts";
import { tracer } from "../../../selection/trace/starts.ts";
import { Meter } from "../../../widgets/controls/meter.tsx";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { routingOf } from "../../../widgets/data/routing.ts";
import { slice } from "../../../widgets/data/sources.ts";
import { RowLabel } from "../../../widgets/marks/bar_row.tsx";
import { Table, Traceable } from "../../../widgets/marks/table.tsx";
import { Measured } from "../../../widgets/section.tsx";

const RUNNERS_UP = 3;

export function Choice({ shown, expert }: { shown: Live; expert: number }) {
  const { position } = shown;
  const traceWeight = tracer(shown, withRole(shown, "expert_weights")!.name, position);
  return (
    <Measured
      name="expert-choice"
      title={<>Where {followed(shown)} goes</>}
      note="and the runners-up"
      sources={{ routing: routingOf(shown), scores: slice(shown, routerIn(shown)!.name, position) }}
    >
      {({ routing, scores: { values: scores, onTrace } }) => {
        const [places, weights] = [
          routing.experts[position],
          routing.weights[position].map(Number),
        ];
        const chosen = [...places.keys()].filter((choice) => places[choice] !== null);
        const missed = upTo(scores.length).filter((own) => !places.includes(own))
          .sort((a, b) => scores[b] - scores[a] || a - b)
          .filter((own, place) => place < RUNNERS_UP || own === expert);
        const row = (own: number, choice?: number) => (
          <tr
            key={`${own} ${choice}`}
            data-selected={own === expert}
            data-chosen={choice !== undefined}
          >
            <th>
              <RowLabel selected={own === expert} onPick={() => (selected.value = own)}>
                expert {own}
              </RowLabel>
            </th>
            <td title={scores[own].toPrecision(7)}>
              <Traceable trace={() => onTrace(own)}>
                {scores[own] === -Infinity ? "off" : formatValue(scores[own])}
              </Traceable>
            </td>
            {choice === undefined
              ? <td>not chosen</td>
              : (
                <td title={weights[choice].toPrecision(7)}>
                  <div>
                    <Meter share={weights[choice] / Math.max(...weights) || 0} />
                    <Traceable trace={() => traceWeight(choice)}>
                      {formatPercent(weights[choice])}
                    </Traceable>
                  </div>
                </td>
              )}
          </tr>
        );
        return (
          <Table name="choices" columns={["", "score", "weight"]}>
            {chosen.map((choice) => row(places[choice]!, choice))}
            {missed.map((own) => row(own))}
          </Table>
        );
      }}
    </Measured>
  );
}
