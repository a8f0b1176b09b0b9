/** One head: a query meets each key, the threads grow, and the values flow along them. */

import { diverging, toHex } from "../../../basics/colour.ts";
import { formatPercent } from "../../../basics/numbers.ts";
import { emsOf } from "../../../widgets/diagram/fit.ts";
import type { Paint, Patch } from "../drawing/shapes.ts";
import { keysOf, nameOf } from "../drawing/subject.ts";
import { figureOf, inkOf, threadLive } from "../drawing/threads.ts";
import { isParked, isSigned, parkingOf, type Thread } from "../drawing/weighing.ts";
import { isMasked } from "../../../model/parts.ts";
import { Cross, ink } from "../flat/marks.tsx";
import type { Point } from "../plan/camera.ts";
import { options } from "../state.ts";
import { ownThreads, rowOn } from "./figures.ts";
import { footOf, type Scene } from "./foot.tsx";
import { answering, cue, Plate, Word, Words } from "./plates.tsx";
import { onTop, type Slab, spaced } from "./set.ts";

/** When each step of the act begins, in seconds. The query takes `MEETING` to meet every key. */
const [MEETING, THREADS, VALUES] = [1.4, 1.5, 2.4];
/** Of the value's channels, so many flow along a thread. */
const BEADS = 6;

/** From the key's post to the query's, or a loop where they are the same. */
function arc(from: Point, to: Point, height: number): string {
  const [span, lift] = [to.x - from.x, height * 4 / 3];
  const reach = span ? span * 0.2 : -height * 0.8;
  return `M${from.x} ${from.y}c${reach} ${-lift} ${span - reach} ${-lift} ${span} 0`;
}

export function Attention(scene: Scene) {
  const { cast, subject, room } = scene;
  const [{ em, x, width, small }, { recording }] = [room, subject];
  const { position, head, cross, mask } = recording;
  const foot = footOf(scene);
  const [depth, front] = [em * (small ? 2.4 : 3), em * 1.7];
  const y = foot.top - em * (small ? 0.6 : 1.1) - front;
  // Cross-attention's query is of another sequence, so it has a deck of its own.
  const apart = cross ? Math.min(emsOf(nameOf(recording, position)) + 2, 7) * em : 0;
  const deck: Slab = { x, y, width: width - apart, depth, front };
  const own: Slab = cross
    ? { ...deck, x: x + width - apart + em * 0.8, width: apart - em * 0.8 }
    : deck;
  const { line, size } = spaced(keysOf(recording), deck.width, em);
  const asking = { ...recording, columns: [{ position, from: 0, to: 1 }], gaps: [] };
  const middle = (key: number, { columns } = line) => {
    const { from, to } = columns.find((column) => column.position === key)!;
    return (from + to) / 2;
  };
  const postOf = (slab: Slab, along: number) => {
    const at = onTop(slab, room, along, 0.68);
    return { x: at.x, y: at.y - em * 0.8 };
  };
  const query = postOf(own, cross ? 0.5 : middle(position));
  const keyAt = (key: number) => postOf(deck, middle(key));

  const { threads, bright } = ownThreads(recording, options.value);
  const idle = recording.off.heads.includes(head) && !isSigned(recording);
  const paintOf = (thread: Thread) => idle ? "text-3" : inkOf(thread, recording);
  const reach = (thread: Thread) => Math.abs(keyAt(thread.key).x - query.x);
  const [longest, headroom] = [
    Math.max(width * 0.45, ...threads.map(reach)),
    query.y - room.sky - em * 0.4,
  ];
  const heightOf = (thread: Thread) =>
    reach(thread)
      ? Math.min(headroom, longest * 0.6) * (reach(thread) / longest) ** 1.1 + em * 0.2
      : Math.min(headroom, em * 2.2);
  const plain = !isSigned(recording) && !recording.carried && !idle;
  const figure = (thread: Thread) =>
    plain && !thread.cut ? formatPercent(thread.attention, 0) : figureOf(thread, recording);
  const values = cast.plates.find(({ panel }) => panel.part.role === "value");
  const seen = line.columns.filter((key) => !isMasked(mask, position, key.position));
  const paints = new Map<number, Paint>(
    threads.map((thread) => [thread.key, thread === bright ? paintOf(thread) : "text"]),
  );
  if (!cross) paints.set(position, "selection");
  const parked = threads.find((thread) => isParked(thread, recording) && thread.key === 0);
  const explains = plain && parked && !small && keyAt(0).y - room.top > em * 3.9;

  const drawThread = (thread: Thread) => {
    const d = arc(keyAt(thread.key), query, heightOf(thread));
    const thick = em *
      (0.03 +
        (thread === bright ? 1 : 0.85) * thread.weight ** 1.1 * (thread.weight > 0.6 ? 0.8 : 1));
    const [stroke, broken] = [ink(paintOf(thread)), thread.cut || idle];
    const row = plain && !broken && values && rowOn(values, thread.key, subject);
    const beads = row ? [...row.values.subarray(0, BEADS)] : [];
    return (
      <g key={thread.key} {...answering(threadLive(thread, recording, cast.panel!.part.name))}>
        <g
          class={`focus-thread ${broken ? "broken" : ""}`}
          data-bright={thread === bright}
          style={cue(THREADS)}
        >
          {thread === bright && !broken &&
            [1.5, 0.9, 0.45].map((halo) => (
              <path
                key={halo}
                class="halo"
                d={d}
                pathLength={1}
                stroke={stroke}
                stroke-width={thick + halo * em * 0.7}
              />
            ))}
          <path d={d} pathLength={1} stroke={stroke} stroke-width={broken ? em * 0.1 : thick} />
          {thread === bright && !broken && (
            <path class="core" d={d} pathLength={1} stroke-width={thick * 0.16} />
          )}
        </g>
        {beads.map((value, at) => (
          <path
            key={at}
            class="focus-bead"
            d={d}
            pathLength={1}
            stroke={toHex(diverging(value, (row as Patch).range / 2))}
            stroke-width={thick + em * 0.25}
            style={cue(VALUES + at * 0.13)}
          />
        ))}
        {thread.cut && (
          <Cross x={(keyAt(thread.key).x + query.x) / 2} y={query.y - heightOf(thread)} />
        )}
      </g>
    );
  };

  const drawPost = (at: Point, radius: number, paint: Paint, look: string, seconds: number) => (
    <g class="focus-post">
      <ellipse cx={at.x} cy={at.y + em * 0.8} rx={em * 0.34} ry={em * 0.13} />
      <rect x={at.x - em * 0.06} y={at.y} width={em * 0.12} height={em * 0.8} />
      <g class={look} style={cue(seconds)}>
        <circle cx={at.x} cy={at.y} r={radius * em} fill={ink(paint)} />
        <circle cx={at.x} cy={at.y} r={radius * em} fill="url(#focus-ball)" />
      </g>
    </g>
  );
  const meets = (key: number) =>
    MEETING * seen.findIndex((one) => one.position === key) / seen.length;

  return (
    <g>
      {cast.plates.length > 0 &&
        [1, 3, 5].map((sixth) => (
          <path
            key={sixth}
            class="focus-rod"
            stroke-width={em * 0.2}
            d={`M${x + width * sixth / 6} ${y}V${foot.top}`}
          />
        ))}
      {foot.drawn}
      <g class="focus-lead">
        <Plate slab={deck} room={room} look="lead">
          {line.columns.map(({ position: key, from, to }) => {
            const thread = threads.find((one) => one.key === key);
            const cell = {
              x: from * deck.width + 2,
              y: 4,
              width: (to - from) * deck.width - 4,
              height: depth - 8,
            };
            const followed = !cross && key === position;
            return (
              <g key={key}>
                <rect {...cell} fill={ink(followed ? ["deck", "brass", 0.4] : "deck")} />
                {thread && !followed && (
                  <rect
                    {...cell}
                    class="appears"
                    style={cue(THREADS)}
                    fill={ink([
                      "deck",
                      paintOf(thread),
                      0.06 + (thread === bright ? 0.2 : 0) + 0.3 * thread.weight,
                    ])}
                  />
                )}
                {meets(key) >= 0 && (
                  <rect {...cell} class="focus-meeting" style={cue(meets(key))} />
                )}
              </g>
            );
          })}
        </Plate>
        <Words slab={deck} line={line} size={size * 1.04} paints={paints} follows={!cross} />
      </g>
      {cross && (
        <>
          <Plate slab={own} room={room} look="lead">
            <rect width={own.width} height={depth} fill={ink(["deck", "brass", 0.4])} />
          </Plate>
          <Words
            slab={own}
            line={asking}
            size={em}
            paints={new Map([[position, "selection"]])}
            follows
          />
        </>
      )}
      {seen.map(({ position: key }) => (
        <path
          key={key}
          class="focus-asking"
          d={arc(
            keyAt(key),
            query,
            Math.min(headroom, Math.abs(keyAt(key).x - query.x) * 0.12 + em * 0.6),
          )}
          style={cue(meets(key))}
        />
      ))}
      {threads.toSorted((a, b) => Number(a === bright) - Number(b === bright)).map(drawThread)}
      {line.columns.map(({ position: key }) => {
        const thread = threads.find((one) => one.key === key);
        if (!cross && key === position) return null;
        const radius = thread ? (thread === bright ? 0.52 : 0.34) : 0.22;
        return drawPost(keyAt(key), radius, thread ? paintOf(thread) : "metal", "", meets(key));
      })}
      {drawPost(query, 0.62, "brass", "receives", VALUES + 1)}
      {threads.map((thread) => (
        <Word
          key={thread.key}
          class={`focus-figure appears ${thread === bright ? "strong" : ""}`}
          style={cue(THREADS)}
          text={figure(thread)}
          size={size * (thread === bright ? 1.04 : 0.9)}
          paint="text"
          {...onTop(deck, room, middle(thread.key), 0.24)}
        />
      ))}
      {explains && (
        <g
          class="focus-aside appears"
          style={cue(THREADS + 0.6)}
          transform={`translate(${em * 0.9} ${keyAt(0).y - em * 3.9}) skewY(${
            Math.atan(room.slope) * 180 / Math.PI
          })`}
          font-size={em * 0.66}
        >
          {["Spare attention", "often rests on", parkingOf(recording)].map((words, row) => (
            <text key={row} y={row * em * 0.82}>{words}</text>
          ))}
          <path d={`M${keyAt(0).x - em * 1.8} ${em * 2.3}l${em * 0.6} ${em}`} />
        </g>
      )}
    </g>
  );
}
