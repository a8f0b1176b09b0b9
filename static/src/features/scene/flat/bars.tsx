/** The flat view's histogram of the likeliest next tokens. */

import { hintsFor } from "../choose.ts";
import { barOf, barValues } from "../drawing/bars.ts";
import type { Recording } from "../drawing/subject.ts";
import { options } from "../state.ts";
import { ink, live, pressable, Words } from "./marks.tsx";
import type { Row } from "./sheet.ts";
import { footOf, Name } from "./tokens.tsx";

export function Bars({ row, recording }: { row: Row; recording: Recording }) {
  const { histogram } = options.value;
  const values = barValues(recording.top, histogram);
  const bars = values.map((value, rank) => {
    const { word, figure, paint, live: answers } = barOf(rank, recording, histogram);
    const foot = footOf(row, { from: rank / values.length, to: (rank + 1) / values.length });
    const tall = 1 + (foot.y - row.y - 14) * value / (Math.max(...values) || 1);
    return (
      <g
        key={rank}
        class="flat-bar"
        aria-description={hintsFor(answers.choice)[0]}
        {...pressable(answers.choice)}
        {...live(answers)}
      >
        <rect {...foot} y={row.y} height={row.height} fill={ink("stage")} />
        <rect
          x={foot.x + foot.width * 0.2}
          y={foot.y - tall}
          width={foot.width * 0.6}
          height={tall}
          fill={ink(paint ?? (rank ? "bar" : "lead"))}
        />
        <Words
          x={foot.x + foot.width / 2}
          y={foot.y - tall - 7}
          anchor="middle"
          kind="bar"
          room={foot.width - 1}
          paint="text-2"
        >
          {figure}
        </Words>
        <Name frame={foot} turned={row.turned} kind="candidate" paint="text" strong={!rank}>
          {word}
        </Name>
      </g>
    );
  });
  return <g>{bars}</g>;
}
