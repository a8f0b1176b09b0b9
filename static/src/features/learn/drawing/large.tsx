/** The blocks' threads and the next letter's chances, with one path lit. */

import { formatValue } from "../../../basics/numbers.ts";
import { visibleText } from "../../../basics/visible.ts";
import { answerOf, isLit, type Look, pathOf, type Sight } from "../reading.ts";
import { percent, quoted } from "../sentences.ts";
import {
  alongOf,
  archOf,
  barOf,
  cellWidth,
  type Deck,
  outline,
  pointOn,
  postOf,
  riserOf,
  scaleAt,
  type Size,
  slopeOf,
  tileOf,
} from "./decks.ts";
import { colourOf, threadWidth } from "./paint.ts";
import { Slab, Threads } from "./parts.tsx";

function Letter(
  { deck, cell, text, look }: { deck: Deck; cell: number; text: string; look?: string },
) {
  const along = alongOf(deck, cell);
  const { x, y } = pointOn(deck, along, 0, 0.5);
  const size = Math.min(deck.front * 0.66, cellWidth(deck) * (deck.cells > 30 ? 1.05 : 0.7));
  return (
    <text
      class={`letter ${look ?? ""}`}
      font-size={Math.max(size, Math.min(11, cellWidth(deck))) * scaleAt(along) * (look ? 1.12 : 1)}
      transform={`matrix(1 ${slopeOf(deck)} 0 1 ${x} ${y})`}
    >
      {visibleText(text)}
    </text>
  );
}

function Post({ deck, cell, look }: { deck: Deck; cell: number; look?: string }) {
  const [foot, head] = [postOf(deck, cell, 0), postOf(deck, cell)];
  const girth = Math.min(deck.top * 0.2, cellWidth(deck) * 0.16) * scaleAt(alongOf(deck, cell));
  const ball = { cx: head.x, cy: head.y, r: girth * (look ? 1.9 : 1) };
  return (
    <g class={`post ${look ?? ""}`}>
      <ellipse cx={foot.x} cy={foot.y} rx={girth * 1.5} ry={girth * 0.5} />
      <path d={`M${foot.x} ${foot.y}V${head.y}`} stroke-width={girth * 0.7} />
      <circle {...ball} />
      <circle {...ball} class="shine" />
    </g>
  );
}

function Block(
  { deck, sight, block, look }: { deck: Deck; sight: Sight; block: number; look: Look },
) {
  const { letters, patterns } = sight;
  const [lit, last] = [isLit(look), letters.length - 1];
  const widest = Math.min(8, Math.max(4, deck.front / 4));
  const onPath = (cell: number) => lit && (cell === look.query || cell === look.key);
  const asks = (cell: number) =>
    onPath(cell) ? letters[cell] === letters[last] : cell === last && block === patterns.length - 1;
  const lookOf = (cell: number) => asks(cell) ? "asks" : onPath(cell) ? "found" : undefined;
  const arch = archOf(deck, look.query, look.key);
  return (
    <g style={{ color: colourOf(block) }} data-block={block} data-lit={lit}>
      <Slab deck={deck} />
      {letters.map((text, cell) => (
        <g key={cell}>
          <path class={`tile ${lookOf(cell) ?? ""}`} d={outline(tileOf(deck, cell))} />
          <Letter {...{ deck, cell, text }} look={lookOf(cell)} />
        </g>
      ))}
      <Threads {...{ deck, sight, block }} widest={widest * 0.62} titled />
      {lit && (
        <g class="lit">
          {[4.2, 3, 2, 1, 0.3].map((share) => (
            <path key={share} d={arch} stroke-width={threadWidth(look.weight, widest) * share} />
          ))}
        </g>
      )}
      {letters.map((_, cell) => <Post key={cell} {...{ deck, cell }} look={lookOf(cell)} />)}
    </g>
  );
}

function Ledge({ ledge, sight }: { ledge: Deck; sight: Sight }) {
  const answer = answerOf(sight);
  const size = Math.max(14, Math.min(26, ledge.front * 0.8));
  const lid = barOf(ledge, answer.cell, answer.chance).lid;
  const leftward = lid[1].x + size * 5 > ledge.right.x;
  return (
    <g class="ledge">
      <Slab deck={ledge} />
      {sight.alphabet.map((text, cell) => {
        const chance = sight.chances[cell];
        const [{ top, front, side }, says] = [barOf(ledge, cell, chance), cell === answer.cell];
        return (
          <g key={cell} class={says ? "column says" : "column"}>
            <title>{`${quoted(text)}: ${formatValue(chance)}`}</title>
            <path class="side" d={side} />
            <path class="front" d={front} />
            <path class="top" d={top} />
            <Letter deck={ledge} {...{ cell, text }} look={says ? "found" : undefined} />
          </g>
        );
      })}
      <text
        class="answer"
        x={leftward ? lid[3].x - 10 : lid[1].x + 10}
        y={Math.min(lid[2].y + size, pointOn(ledge, alongOf(ledge, answer.cell), 1).y - 14)}
        font-size={size}
        text-anchor={leftward ? "end" : "start"}
      >
        {quoted(answer.letter)} <tspan>{percent(answer.chance)}</tspan>
      </text>
    </g>
  );
}

function Riser(
  { from, above, cell }: { from: [Deck, number]; above: Deck; cell: number },
) {
  const { head, line } = riserOf(postOf(...from), above, cell);
  return (
    <g class="riser">
      <path d={line} />
      <path class="head" d={head} />
    </g>
  );
}

interface Props {
  sight: Sight;
  size: Size;
  decks: Deck[];
  ledge: Deck;
}

export function Large({ sight, size, decks, ledge }: Props) {
  const path = pathOf(sight);
  return (
    <svg
      class="learn-drawing"
      {...size}
      role="img"
      aria-label={`The threads at step ${sight.step}. The sentences beside them say what they show.`}
    >
      <radialGradient id="learn-shine" cx="0.36" cy="0.3" r="0.8">
        <stop offset="0" stop-color="#fff" stop-opacity="0.75" />
        <stop offset="0.45" stop-color="#fff" stop-opacity="0" />
        <stop offset="1" stop-color="#000" stop-opacity="0.4" />
      </radialGradient>
      <Ledge {...{ ledge, sight }} />
      <Riser
        from={[decks.at(-1)!, sight.letters.length - 1]}
        above={ledge}
        cell={answerOf(sight).cell}
      />
      {path.slice(0, -1).map((look, block) =>
        isLit(look) && (
          <Riser
            key={block}
            from={[decks[block], look.query]}
            above={decks[block + 1]}
            cell={look.query}
          />
        )
      )}
      {decks.map((deck, block) => (
        <Block key={block} {...{ deck, sight, block }} look={path[block]} />
      ))
        .reverse()}
    </svg>
  );
}
