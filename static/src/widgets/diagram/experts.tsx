/** A router's fan, where no run says which experts it picks. */

import { upTo } from "../../basics/arrays.ts";
import { sampleOfExperts } from "../../model/layers.ts";
import { type Frame, ink } from "./paper.tsx";

const TALL = 9;

/** Every expert along the top, and threads from the foot to as many as a token goes to. */
export function ExpertFan({ frame, sizes }: { frame: Frame; sizes: Record<string, number> }) {
  const { x, y, width, height } = frame;
  const [pitch, sample] = [width / sizes.expert, sampleOfExperts(sizes)];
  const [hub, foot, under] = [x + width / 2, y + height + 4, y + TALL - 4];
  const threads = sample.map((expert) => x + (expert + 0.5) * pitch)
    .map((end) => `M${hub} ${foot}C${hub} ${foot - 12} ${end} ${under + 14} ${end} ${under}`);
  return (
    <g class="expert-fan">
      <path d={threads.join("")} fill="none" stroke={ink("lead")} stroke-width="1.1" />
      {upTo(sizes.expert).map((expert) => (
        <rect
          key={expert}
          x={x + (expert + 0.12) * pitch}
          y={under - TALL}
          width={pitch * 0.76}
          height={TALL}
          fill={ink(sample.includes(expert) ? "lead" : "rule-strong")}
        />
      ))}
    </g>
  );
}
