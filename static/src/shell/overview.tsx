/** The whole prompt in one line: where the token looks, and which chips are in view. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { indexOfLargest, upTo } from "../basics/arrays.ts";
import type { Sequence } from "./strip.tsx";

/** Each bar keeps the largest weight of the tokens that it covers. */
const MOST_BARS = 320;

interface Props {
  sequence: Sequence;
  inView: number[];
  show(at: number): void;
}

export function Overview({ sequence, inView: [first, last], show }: Props) {
  const { tokens, origin, position, followed, weights, pick } = sequence;
  const count = tokens.length;
  const slider = useRef<HTMLInputElement>(null);
  // Only when the position changes: at any other time it would undo a click or a drag.
  useLayoutEffect(() => void (slider.current!.valueAsNumber = position), [tokens, position]);
  const span = Math.ceil(count / MOST_BARS);
  const tallest = upTo(Math.ceil(weights.length / span))
    .map((bar) => bar * span + indexOfLargest(weights.subarray(bar * span, (bar + 1) * span)));
  const bar = (at: number) =>
    `M${at - at % span} 1h${span}v${-Math.sqrt(weights[at]).toFixed(2)}h${-span}z`;
  const written = tokens.findIndex((_, at) => origin(at) === "written");
  return (
    <div class="overview">
      <svg viewBox={`0 0 ${count} 1`} preserveAspectRatio="none" aria-hidden="true">
        {written >= 0 && <rect class="wrote" x={written} width={count - written} height={1} />}
        {[...Map.groupBy(tallest, (at) => sequence.hue?.(at))].map(([hue, bars]) => (
          <path key={hue} style={{ "--head": hue }} d={bars.map(bar).join("")} />
        ))}
        <rect class="window" x={first} width={last + 1 - first} height={1} />
        {followed && <line x1={position + 0.5} x2={position + 0.5} y2={1} />}
      </svg>
      <input
        ref={slider}
        type="range"
        aria-label="Followed position"
        title={`Positions ${first} to ${last} are in view. Click or drag to follow another`}
        max={count - 1}
        onInput={(event) => show(event.currentTarget.valueAsNumber)}
        onChange={(event) => pick(event.currentTarget.valueAsNumber)}
      />
    </div>
  );
}
