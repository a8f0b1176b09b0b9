/** A label, drawn. */

import { type Frame, ink } from "../../../widgets/diagram/paper.tsx";
import type { Label } from "./band.ts";
import { type Lettering, TAG_TYPE } from "./lettering.ts";
import { diamond } from "./outlines.ts";

/** The second cue for a thread that opposes. */
export const Notches = ({ d, width }: { d: string; width: number }) => (
  <path
    d={d}
    fill="none"
    stroke={ink("stage")}
    stroke-width={width + 0.5}
    stroke-dasharray="1.1 11"
    opacity="0.7"
  />
);

function Shape({ piece: { shape, paint, x, y, width } }: { piece: Lettering["pieces"][number] }) {
  if (shape === "disc") {
    return <circle cx={x + width / 2} cy={y} r={width / 2 - 0.5} fill={ink("lead")} />;
  }
  if (shape === "tag") {
    return (
      <rect
        x={x}
        y={y - 7.5}
        width={width}
        height={15}
        rx={7.5}
        fill={ink("raised")}
        stroke={ink("rule")}
      />
    );
  }
  if (shape === "diamond") return <path d={diamond(x + width - 6, y, 5)} fill={ink(paint)} />;
  if (shape === "wedge") return <path d={`M${x} ${y}l${width} -3.5v7Z`} fill={ink(paint)} />;
  return (
    <>
      <rect x={x} y={y - 2} width={width} height={4} rx={2} fill={ink(paint)} />
      {shape === "notched" && <Notches d={`M${x + 2.5} ${y}h${width - 3}`} width={4} />}
    </>
  );
}

/** They interrupt the streams that pass behind the labels. */
export const Backings = ({ labels }: { labels: Frame[] }) => (
  <path
    d={labels.map(({ x, y, width, height }) =>
      `M${x - 2} ${y}h${width + 4}v${height}h${-width - 4}Z`
    ).join("")}
    fill={ink("stage")}
    opacity="0.9"
    pointer-events="none"
  />
);

export function Letters({ label }: { label: Label & Frame }) {
  const { x, y, size, pieces } = label;
  return (
    <g class="whole-label" transform={`translate(${x} ${y})`} pointer-events="none">
      {pieces.map((piece, at) => (
        <g key={at}>
          {piece.shape && <Shape piece={piece} />}
          {piece.text && (
            <text
              x={piece.x + (piece.shape ? piece.width / 2 : 0)}
              y={piece.y}
              dy="0.35em"
              text-anchor={piece.shape && "middle"}
              font-size={piece.shape ? TAG_TYPE + +(piece.shape === "disc") : size}
              font-weight={piece.strong || piece.shape === "disc" ? 600 : 400}
              fill={ink(piece.paint)}
            >
              {piece.text}
            </text>
          )}
        </g>
      ))}
    </g>
  );
}
