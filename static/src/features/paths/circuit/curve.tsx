/** Faithfulness, against the number of edges that are kept. */

import { formatCompact, formatCount, formatLogit } from "../../../basics/numbers.ts";
import { upTo } from "../../../basics/arrays.ts";
import type { Drawn } from "../../../selection/circuits/finding.ts";
import { edgeCount } from "../../../selection/circuits/link.ts";
import { Drawing } from "../../../widgets/marks/drawing.tsx";
import { tipped } from "../../../widgets/marks/tip.tsx";
import { percent } from "./words.ts";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, FOOT] = [300, 136, 40, 12, 10, 22];

export function Curve({ drawn: { answer, edges, choices } }: { drawn: Drawn }) {
  const points = answer.curve.flatMap(({ edges, faithfulness }) =>
    faithfulness === null ? [] : [{ count: edges, kept: faithfulness }]
  );
  const kept = [0, 1, ...points.map((point) => point.kept)];
  const [least, most, first] = [Math.min(...kept), Math.max(...kept), answer.counts[0]];
  const x = (count: number) =>
    LEFT + (WIDTH - LEFT - RIGHT) * Math.log(count / first) / (Math.log(answer.total / first) || 1);
  const y = (value: number) => TOP + (HEIGHT - TOP - FOOT) * (most - value) / (most - least);
  const ticks = upTo(9).map((power) => 10 ** power)
    .filter((count) => count >= first && count <= answer.total);
  const across = (value: number) => `M${LEFT} ${y(value)}H${WIDTH - RIGHT}`;
  return (
    <Drawing name="faithfulness">
      <svg
        class="curve circuit-curve"
        role="img"
        aria-label="Faithfulness, by the number of edges kept"
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      >
        <path class="axis" d={across(0) + across(1)} />
        <path class="guide" d={`M${x(edges.length)} ${TOP}V${HEIGHT - FOOT}`} />
        {[0, 1].map((value) => (
          <text key={value} x={LEFT - 6} y={y(value) + 4} text-anchor="end">{percent(value)}</text>
        ))}
        {ticks.map((count) => (
          <text key={count} x={x(count)} y={HEIGHT - 4} text-anchor="middle">
            {formatCompact(count)}
          </text>
        ))}
        <polyline points={points.map(({ count, kept }) => `${x(count)},${y(kept)}`).join(" ")} />
        {points.map(({ count, kept }) => (
          <circle
            key={count}
            class={count === edges.length ? "marked" : undefined}
            cx={x(count)}
            cy={y(kept)}
            r={count === edges.length ? 4.5 : 3}
            data-drawn={choices.includes(count)}
            onClick={() => choices.includes(count) && (edgeCount.value = count)}
            {...tipped(() => `${formatCount(count)} edges: ${formatLogit(kept)}`)}
          />
        ))}
      </svg>
    </Drawing>
  );
}
