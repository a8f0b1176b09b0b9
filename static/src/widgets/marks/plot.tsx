import { formatValue, withMinus } from "../../basics/numbers.ts";
import { Drawing } from "./drawing.tsx";
import { tipped } from "./tip.tsx";

export interface CurvePoint {
  name: string;
  x: number;
  y: number;
}

export type Span = [least: number, most: number];

interface Props {
  name: string;
  /** Missing while it loads. */
  curve?: { x: number[]; y: number[] };
  across: Span;
  up: Span;
  /** The first is marked. */
  points: CurvePoint[];
  remark?: string;
}

const [WIDTH, HEIGHT, SIDE, TOP, FOOT] = [300, 124, 18, 12, 24];
/** About the width of a digit. */
const DIGIT = 7.5;

const scale = ([least, most]: Span, from: number, to: number) => (value: number) =>
  from + (value - least) / (most - least) * (to - from);

const tick = (value: number) => withMinus(Number(value.toPrecision(6)));

export const fromTo = ({ x, y }: CurvePoint) => `${formatValue(x)} → ${formatValue(y)}`;

/** A function of one number, with points on it. */
export function Plot({ name, curve, across, up, points, remark }: Props) {
  const [x, y] = [scale(across, SIDE, WIDTH - SIDE), scale(up, HEIGHT - FOOT, TOP)];
  const [marked] = points;
  const axis = Math.max(SIDE, Math.min(x(0), WIDTH - SIDE));
  const ticks = [0, 1, 2, 3, 4].map((step) => across[0] + step * (across[1] - across[0]) / 4)
    .filter((value) =>
      !marked ||
      2 * Math.abs(x(value) - x(marked.x)) > DIGIT * (tick(value) + formatValue(marked.x)).length
    );
  // Left of an axis in the middle, and otherwise inside, above the guide.
  const beside = (value: number) =>
    axis === SIDE
      ? { x: axis + 5, y: y(value) - 4 }
      : { x: axis - 5, y: y(value) + (x(marked?.x) < axis ? -4 : 4), "text-anchor": "end" };
  return (
    <Drawing name={name}>
      <svg
        class="curve"
        role="img"
        aria-label={`The curve of ${name}`}
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        data-behind={!curve}
      >
        <path class="axis" d={`M${SIDE} ${y(0)}H${WIDTH - SIDE}M${axis} ${TOP}V${y(up[0])}`} />
        {ticks.map((value) => (
          <text key={value} x={x(value)} y={HEIGHT - 3} text-anchor="middle">{tick(value)}</text>
        ))}
        {!marked && <text {...beside(up[1])}>output {tick(up[1])}</text>}
        <text x={SIDE} y={y(0) - 18}>{remark}</text>
        <polyline points={curve?.x.map((own, at) => `${x(own)},${y(curve.y[at])}`).join(" ")} />
        {marked && (
          <>
            <path class="guide" d={`M${axis} ${y(marked.y)}H${x(marked.x)}V${HEIGHT - 15}`} />
            <text class="marked" {...beside(marked.y)}>{formatValue(marked.y)}</text>
            <text class="marked" x={x(marked.x)} y={HEIGHT - 3} text-anchor="middle">
              {formatValue(marked.x)}
            </text>
          </>
        )}
        {points.toReversed().map((point, at) => (
          <circle
            key={at}
            class={point === marked ? "marked" : undefined}
            cx={x(point.x)}
            cy={y(point.y)}
            r={point === marked ? 4.5 : 3}
            {...tipped(() => `${point.name}: ${fromTo(point)}`)}
          />
        ))}
      </svg>
    </Drawing>
  );
}
