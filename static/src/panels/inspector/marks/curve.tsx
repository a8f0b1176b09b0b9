import { askServer } from "../../../api/client.ts";
import type { Spec } from "../../../api/types.ts";
import { formatValue } from "../../../text/numbers.ts";
import { useLoaded } from "../data/loaded.ts";
import { tipped } from "./tip.tsx";

export interface CurvePoint {
  name: string;
  x: number;
  y: number;
}

const [WIDTH, HEIGHT, LEFT, TOP, FOOT] = [300, 132, 10, 10, 24];

/** An activation function as the engine computes it, with points on it. The first is marked. */
export function Curve({ name, points }: { name: Spec["activation"]; points: CurvePoint[] }) {
  const reach = 2 * Math.ceil(Math.max(4, ...points.map(({ x }) => Math.abs(x))) / 2);
  const load = (abort?: AbortSignal) => askServer("activations/{name}", { name, reach }, abort);
  const curve = useLoaded({ curve: { path: `${name} ${reach}`, load } })?.curve;
  const across = (x: number) => LEFT + (x / reach + 1) / 2 * (WIDTH - 2 * LEFT);
  const down = (y: number) => TOP + (1 - y / reach) * (HEIGHT - TOP - FOOT);
  const [marked] = points;
  return (
    <svg
      class="curve"
      role="img"
      aria-label="The activation function"
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      data-behind={!curve}
    >
      <path class="axis" d={`M${LEFT} ${down(0)}H${WIDTH - LEFT}M${across(0)} ${TOP}V${down(0)}`} />
      {[-1, -0.5, 0, 0.5, 1].map((share) => (
        <text key={share} x={across(share * reach)} y={HEIGHT - 3} text-anchor="middle">
          {String(share * reach).replace("-", "−")}
        </text>
      ))}
      <text x={across(0) - 5} y={TOP + 4} text-anchor="end">output {reach}</text>
      <text x={LEFT} y={down(0) - 7}>input below 0: off</text>
      <polyline points={curve?.x.map((x, at) => `${across(x)},${down(curve.y[at])}`).join(" ")} />
      {marked && (
        <path class="guide" d={`M${across(0)} ${down(marked.y)}H${across(marked.x)}V${down(0)}`} />
      )}
      {points.toReversed().map((point, at) => (
        <circle
          key={at}
          class={point === marked ? "marked" : undefined}
          cx={across(point.x)}
          cy={down(point.y)}
          r={point === marked ? 4.5 : 3}
          {...tipped(() => `${point.name}: ${formatValue(point.x)} → ${formatValue(point.y)}`)}
        />
      ))}
    </svg>
  );
}
