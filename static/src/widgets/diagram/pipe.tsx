/** The residual stream as a pipe beside the plates, and how each layer of the plan meets it. */

import type { Junction, Layer } from "../../model/layers.ts";
import { type Frame, ink, levelOf, Words } from "./paper.tsx";

const [BORE, BEND] = [8, 14];

export type Laid = Frame & { layer: Layer };

function Joint({ x, row, above }: { x: number; row: Laid; above: Laid[] }) {
  const y = levelOf(row);
  const inward = (kind: Junction["kind"]) =>
    above.find((one) => one.layer.junction!.kind === kind)!;
  switch (row.layer.junction!.kind) {
    case "read":
      return <path d={`M${x + 5} ${y}H${row.x - 2}m-6 -4l6 4l-6 4`} />;
    case "pass":
      return <path d={`M${x + 5} ${y}H${row.x}`} stroke={ink("bar")} stroke-dasharray="3 4" />;
    case "bypass": {
      const d = `M${row.x} ${y}H${x + 18}V${levelOf(inward("add")) + 18}l-11 -11m0 6v-6h6`;
      return <path class="bypass" d={d} />;
    }
    case "add":
      return (
        <>
          <path d={`M${row.x} ${y}H${x + 11}m6 -4l-6 4l6 4`} />
          <circle cx={x} cy={y} r="8.5" fill={ink("panel")} />
          <path
            d={`M${x - 4.5} ${y}h9M${x} ${y - 4.5}v9`}
            stroke={ink("text")}
            stroke-width="1.6"
          />
        </>
      );
    case "norm": {
      // Unless its own plate lies across the pipe, a tab does.
      const left = x - Math.min(20, x - 2);
      const tab = { x: left, y: y - 7, width: row.x - left, height: 14, rx: 3 };
      return row.x < x ? null : (
        <g stroke="none">
          <rect {...tab} fill={ink("tile")} stroke={ink("plate-edge")} stroke-width="1" />
          <Words x={left + 20} y={y} anchor="middle" paint="text">norm</Words>
        </g>
      );
    }
    default:
      return null;
  }
}

interface Props {
  x: number;
  /** From the bottom up. */
  rows: Laid[];
  /** The paint of the stretch that carries a tensor up from a layer, and any more attributes. */
  stretch?(tensor: string, from: Layer): { paint: string };
}

export function Pipe({ x, rows, stretch = () => ({ paint: "plate-top" }) }: Props) {
  const joints = rows.filter(({ layer }) => layer.junction);
  const [first, last] = [joints[0], joints.at(-1)!];
  const [foot, top] = [levelOf(first) - BEND, levelOf(last) + BEND];
  const bends = [
    `M${first.x} ${foot + BEND}H${x + BEND}q${-BEND} 0 ${-BEND} ${-BEND}`,
    `M${x} ${top}q0 ${-BEND} ${BEND} ${-BEND}H${last.x}`,
  ];
  let tensor = "";
  const stretches = joints.slice(0, -1).map((row, at) => {
    tensor = row.layer.junction!.stream ?? tensor;
    const y = Math.max(top, levelOf(joints[at + 1])) - 0.5;
    const height = Math.max(0, Math.min(foot, levelOf(row)) - y) + 0.5;
    return { ...stretch(tensor, row.layer), x: x - BORE / 2, y, width: BORE, height };
  });
  return (
    <g fill="none">
      <path d={bends.join(`V${top}`)} stroke={ink("plate-edge")} stroke-width={BORE + 2} />
      {[stretches[0], stretches.at(-1)!].map(({ paint }, end) => (
        <path key={end} d={bends[end]} stroke={ink(paint)} stroke-width={BORE} />
      ))}
      {stretches.map(({ paint, ...rest }, at) => <rect key={at} {...rest} fill={ink(paint)} />)}
      <g stroke={ink("text-2")} stroke-width="1.2" stroke-linecap="round" pointer-events="none">
        {joints.map((row, at) => <Joint key={at} x={x} row={row} above={joints.slice(at)} />)}
      </g>
    </g>
  );
}
