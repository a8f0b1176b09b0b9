/** The selected path, lit. */

import { arrives } from "../../../selection/paths/threads.ts";
import { ink } from "../../../widgets/diagram/paper.tsx";
import type { Drawn } from "./body.tsx";
import { columnAt } from "./columns.ts";
import { course } from "./outlines.ts";
import { idOf, paintOf } from "./subject.ts";

/** The streams that join the path's threads: up from a tile, and on to the answer. */
function joints({ picture, subject, layout, tip }: Drawn & { tip: number }) {
  const { path, answer } = picture;
  const { x } = columnAt(layout.columns, subject.followed);
  const strands = path.map(({ thread }) => layout.strands.find(({ key }) => key === idOf(thread))!);
  const lowest = subject.threads.find(({ key }) => key === strands[0]?.key);
  const rising = strands.map(({ start }, at) => {
    if (at) return `M${strands[at - 1].to} ${strands[at - 1].arrival}V${start}`;
    const column = columnAt(layout.columns, lowest!.from);
    return `M${column.x} ${layout.towers[column.tower].base}V${start}`;
  });
  const reaches = !!path.length && arrives(answer, path.at(-1)!.thread);
  const d = rising.join("") + (reaches ? `M${x} ${strands.at(-1)!.arrival}V${tip + 8}` : "");
  return { d, strands, reaches, x };
}

export function Light(drawn: Drawn & { tip: number }) {
  const { d, reaches, x } = joints(drawn);
  return (
    <g class="whole-light" pointer-events="none">
      <path d={d} stroke={ink("lead")} stroke-width="2.4" stroke-linecap="round" />
      <path d={`M${x} ${drawn.tip}l6 10h-12Z`} fill={ink(reaches ? "lead" : "bar")} />
    </g>
  );
}

/** It lies over the labels' backings, which would leave corners in it. */
export function Glow(drawn: Drawn & { tip: number }) {
  const [{ d, strands }, { width, height }] = [joints(drawn), drawn.layout];
  return (
    <g fill="none" pointer-events="none">
      <filter
        id="whole-glow"
        filterUnits="userSpaceOnUse"
        x="0"
        y="0"
        width={width}
        height={height}
      >
        <feGaussianBlur stdDeviation="4" />
      </filter>
      <g filter="url(#whole-glow)">
        <path d={d} stroke={ink("brass")} stroke-width="5" opacity="0.4" />
        {drawn.picture.path.map(({ thread }, at) => (
          <path
            key={at}
            d={course(strands[at])}
            stroke={ink(paintOf(drawn.picture, thread))}
            stroke-width={strands[at].width + 4}
            opacity="0.36"
          />
        ))}
      </g>
    </g>
  );
}
