/** The whole of a long prompt in one strip: where the token looks, and which tokens have columns. */

import { counted } from "../../../basics/numbers.ts";
import { choose } from "../choose.ts";
import { unit } from "../drawing/figures.ts";
import type { Looks } from "../drawing/subject.ts";
import { ink } from "../flat/marks.tsx";

export function Overview({ looks }: { looks: Looks }) {
  const { attention: { values }, tokens: { length }, columns, head, position } = looks;
  // Cross-attention's weights are on the source, and this strip is the target.
  const weights = looks.cross ? [] : values.subarray(head * length, (head + 1) * length);
  const tick = (at: number, from: number, to: number) => `M${at + 0.5} ${from}V${to}`;
  const looked = Array.from(
    weights,
    (weight, key) => weight > 0.002 ? tick(key, 14, 14 - 14 * Math.sqrt(unit(weight))) : "",
  );
  return (
    <label class="stage-overview">
      <span>{columns.length} of {counted(length, "token")}</span>
      <span
        class="overview-strip"
        title={`${
          looks.cross ? "" : `Above: where it looks in head ${head}. `
        }Below: the tokens drawn.`}
      >
        <svg viewBox={`0 0 ${length} 20`} preserveAspectRatio="none" aria-hidden="true">
          <path d={`M0 14.5H${length}`} stroke={ink("rule-strong")} stroke-width="1" />
          <path class="overview-weights" d={looked.join("")} stroke={ink(head)} />
          <path
            class="overview-columns"
            d={columns.map((one) => tick(one.position, 16, 20)).join("")}
            stroke={ink("text-2")}
          />
          <path d={tick(position, 0, 20)} stroke={ink("selection")} />
        </svg>
        <input
          type="range"
          aria-label="Followed token"
          max={length - 1}
          value={position}
          onChange={(event) => choose({ position: event.currentTarget.valueAsNumber })}
        />
      </span>
    </label>
  );
}
