import { peak, pool } from "../../basics/arrays.ts";
import { ifAble } from "../../api/backend.ts";
import { traceHint } from "../needs.tsx";
import { formatValue } from "../../basics/numbers.ts";
import { byHand } from "../../selection/inspector.ts";
import { Mosaic } from "./mosaic.tsx";
import { shareOf, tipped } from "./tip.tsx";

const SPIKES = 1024;

interface Props {
  label: string;
  values: Float32Array;
  onTrace: (place: number) => void;
}

/** A vector as spikes up and down from 0, to the scale of its largest value. */
export function Profile({ label, values, onTrace }: Props) {
  const reach = Math.abs(values[peak(values)]);
  if (byHand.value) {
    return (
      <figure class="profile">
        <figcaption>{label}</figcaption>
        <Mosaic {...{ label, values, onTrace }} range={reach} name={(at) => `channel ${at}`} />
      </figure>
    );
  }
  const places = pool(values, SPIKES);
  const spikes = (sign: number) =>
    places.map((place, at) =>
      values[place] * sign > 0 ? `M${at + 0.5} 0V${-values[place] / reach}` : ""
    ).join("");
  // A spike is thinner than a pixel, so the pointer takes the tallest one near it.
  const near = pool(values, 200);
  const under = (across: number) => near[Math.floor(across * near.length)];
  const describe = (across: number) =>
    `channel ${under(across)}: ${formatValue(values[under(across)])}${traceHint()}`;
  return (
    <figure class="profile">
      <figcaption>
        {label}
        <span>
          {values.length > SPIKES && `pooled to ${SPIKES}, `}axis ±{formatValue(reach)}
        </span>
      </figcaption>
      <svg
        role="img"
        aria-label={label}
        viewBox={`0 -1.05 ${places.length} 2.1`}
        preserveAspectRatio="none"
        style={{ cursor: ifAble("trace", "pointer") }}
        onClick={ifAble("trace", (event: MouseEvent) => onTrace(under(shareOf(event)[0])))}
        {...tipped(describe)}
      >
        <path d={spikes(1)} stroke="var(--positive)" />
        <path d={spikes(-1)} stroke="var(--negative)" />
      </svg>
    </figure>
  );
}
