/** What the large drawing and its small copies are both made of. */

import { formatValue } from "../../../basics/numbers.ts";
import type { Sight } from "../reading.ts";
import { quoted } from "../sentences.ts";
import { archOf, type Deck, facesOf } from "./decks.ts";
import { colourOf, FAINTEST, threadOpacity, threadWidth } from "./paint.ts";

export function Slab({ deck }: { deck: Deck }) {
  const { top, front, side } = facesOf(deck);
  return (
    <g class="slab">
      <path class="side" d={side} />
      <path class="front" d={front} />
      <path class="top" d={top} />
    </g>
  );
}

interface Props {
  deck: Deck;
  sight: Sight;
  block: number;
  /** Of a thread whose weight is 1. */
  widest: number;
  /** Each says its weight under the pointer. */
  titled?: boolean;
}

export function Threads({ deck, sight, block, widest, titled }: Props) {
  const { patterns, letters, firstMarked } = sight;
  // Lower blocks serve later letters, so only the last block's threads can be idle.
  const idleBefore = block === patterns.length - 1 ? firstMarked : 0;
  const threads = patterns[block].flatMap((weights, query) =>
    weights.slice(0, query).flatMap((weight, key) =>
      weight >= FAINTEST
        ? (
          <path
            key={`${query} ${key}`}
            class={query < idleBefore ? "idle" : undefined}
            d={archOf(deck, query, key)}
            stroke-width={threadWidth(weight, query < idleBefore ? widest * 0.45 : widest)}
            stroke-opacity={threadOpacity(weight)}
          >
            {titled && (
              <title>
                {`${quoted(letters[query])} on ${quoted(letters[key])}: ${formatValue(weight)}`}
              </title>
            )}
          </path>
        )
        : []
    )
  );
  return <g class="arches" style={{ color: colourOf(block) }}>{threads}</g>;
}
