/** A small copy of the threads. */

import { upTo } from "../../../basics/arrays.ts";
import type { Sight } from "../reading.ts";
import { layOutSmall, postOf, type Size } from "./decks.ts";
import { Slab, Threads } from "./parts.tsx";

export function SmallCopy({ sight, size }: { sight: Sight; size: Size }) {
  const { patterns, letters } = sight;
  return (
    <svg class="learn-drawing small" {...size} aria-hidden="true">
      {layOutSmall(size, patterns.length, letters.length).map((deck, block) => (
        <g key={block}>
          <Slab deck={deck} />
          <Threads {...{ deck, sight, block }} widest={size.width > 150 ? 3 : 2} />
          {upTo(letters.length).map((cell) => {
            const { x, y } = postOf(deck, cell);
            const asks = block === patterns.length - 1 && cell === letters.length - 1;
            return (
              <circle key={cell} class={asks ? "asks" : ""} cx={x} cy={y} r={asks ? 2.6 : 1.2} />
            );
          })}
        </g>
      ))}
    </svg>
  );
}
