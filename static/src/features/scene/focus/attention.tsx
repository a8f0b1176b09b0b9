/** One head: a query meets each key, the threads grow, and the values flow along them. */

import { MathUtils } from "three";
import { formatPercent } from "../../../basics/numbers.ts";
import { emsOf } from "../../../widgets/diagram/fit.ts";
import type { Paint } from "../drawing/shapes.ts";
import { columnOf, keysOf, type Line, nameOf } from "../drawing/subject.ts";
import { figureOf, inkOf, threadLive } from "../drawing/threads.ts";
import { isParked, isSigned, parkingOf, type Thread } from "../drawing/weighing.ts";
import { ink } from "../flat/marks.tsx";
import type { Point } from "../plan/camera.ts";
import { options } from "../state.ts";
import { ownThreads, rowOn } from "./figures.ts";
import { footOf, type Scene } from "./foot.tsx";
import { answering, cue, metKeys, Plate, Word, Words } from "./plates.tsx";
import { onTop, type Room, type Slab, spaced } from "./set.ts";
import { Arc, arc, POST, Post, THREADS } from "./threads.tsx";

const FOLLOWED: Paint = ["deck", "brass", 0.4];
/** The height that the note on spare attention takes, in ems. */
const ASIDE = 4.6;

function Aside({ at, room: { em, slope }, place }: { at: Point; room: Room; place: string }) {
  const [x, level] = [at.x - em * 3.4, MathUtils.radToDeg(Math.atan(slope))];
  return (
    <g
      class="focus-aside appears"
      style={cue(THREADS + 0.6)}
      transform={`translate(${Math.max(x, em * 0.6)} ${at.y - em * ASIDE}) skewY(${level})`}
      font-size={em * 0.64}
    >
      {["Spare attention", "often rests on", place].map((words, row) => (
        <text key={row} y={row * em * 0.8}>{words}</text>
      ))}
      <path
        d={`M${Math.min(em * 3.4, at.x - em * 0.6) - em} ${em * 2.2}l${em * 0.8} ${em * 1.7}`}
      />
    </g>
  );
}

/** Cross-attention's query is of another sequence, so it has a deck of its own. */
function decksFor({ subject: { recording }, room: { em, x, width, small } }: Scene, foot: number) {
  const [depth, front] = [em * (small ? 2.7 : 3), em * 1.7];
  const whole = { x, y: foot - em * (small ? 0.6 : 1.1) - front, width, depth, front };
  if (!recording.cross) return { deck: whole };
  const own = Math.min(emsOf(nameOf(recording, recording.position)) + 1.2, 6) * em;
  return {
    deck: { ...whole, width: width - own - em * (small ? 0.5 : 1.6) },
    own: { ...whole, x: x + width - own, width: own },
  };
}

export function Attention(scene: Scene) {
  const { cast, subject, room } = scene;
  const [{ em, x, width }, { recording }] = [room, subject];
  const { position, head } = recording;
  const foot = footOf(scene);
  const { deck, own } = decksFor(scene, foot.top);
  const { line, size } = spaced(keysOf(recording), deck.width, em);
  const alone: Line = { ...recording, columns: [{ position, from: 0, to: 1 }], gaps: [] };
  const placeOf = (key: number, back: number, slab: Slab = deck, on: Line = line) => {
    const { from, to } = columnOf(on, key)!;
    return onTop(slab, room, (from + to) / 2, back);
  };
  const postOf = (key: number, slab?: Slab, on?: Line) => {
    const { x, y } = placeOf(key, 0.68, slab, on);
    return { x, y: y - em * POST };
  };
  const query = postOf(position, own, own && alone);

  const { threads, bright } = ownThreads(recording, options.value);
  const threadTo = (key: number) => threads.find((one) => one.key === key);
  const idle = recording.off.heads.includes(head) && !isSigned(recording);
  const plain = !isSigned(recording) && !recording.carried && !idle;
  const paintOf = (thread: Thread) => idle ? "text-3" : inkOf(thread, recording);
  const paints = new Map<number, Paint>(
    threads.map((thread) => [thread.key, thread === bright ? paintOf(thread) : "text"]),
  );
  if (!own) paints.set(position, "selection");

  const reach = (key: number) => Math.abs(postOf(key).x - query.x);
  const longest = Math.max(width * 0.45, ...threads.map(({ key }) => reach(key)));
  const highest = Math.min(query.y - room.sky - em * 0.6, longest * 0.8);
  const wayTo = (key: number, share = 1) => ({
    from: postOf(key),
    to: query,
    height: share *
      (reach(key)
        ? highest * (reach(key) / longest) ** 1.5 + em * 0.4
        : Math.min(highest, em * 2.4)),
  });
  const tile = (key: number) => {
    const { from, to } = columnOf(line, key)!;
    const span = { x: from * deck.width + 2, width: (to - from) * deck.width - 4 };
    return { ...span, y: 4, height: deck.depth - 8 };
  };
  const values = cast.plates.find(({ panel }) => panel.part.role === "value");
  const others = line.columns.map((column) => column.position).filter((key) =>
    own || key !== position
  );
  const explains = plain && !room.small && threadTo(0) && isParked(threadTo(0)!, recording) &&
    others.includes(0) && postOf(0).y - room.top > em * ASIDE;

  return (
    <g>
      <path
        class="focus-rod"
        stroke-width={em * 0.2}
        d={[1, 3, 5].map((sixth) => `M${x + width * sixth / 6} ${deck.y}V${foot.top}`).join("")}
      />
      {foot.drawn}
      <g class="focus-lead">
        <Plate slab={deck} room={room} look="lead">
          {others.map((key) => <rect key={key} {...tile(key)} fill={ink("deck")} />)}
          {!own && <rect {...tile(position)} fill={ink(FOLLOWED)} />}
          <g class="appears" style={cue(THREADS)}>
            {threads.filter(({ key }) => others.includes(key)).map((thread) => {
              const share = (thread === bright ? 0.24 : 0.05) + 0.25 * thread.weight;
              const fill = ink(["deck", paintOf(thread), share]);
              return <rect key={thread.key} {...tile(thread.key)} fill={fill} />;
            })}
          </g>
          {metKeys(recording).map(({ position: key, seconds }) => (
            <rect key={key} {...tile(key)} class="focus-meeting" style={cue(seconds)} />
          ))}
        </Plate>
        <Words slab={deck} line={line} size={size} paints={paints} follows={!own} />
      </g>
      {own && (
        <>
          <Plate slab={own} room={room} look="lead">
            <rect width={own.width} height={own.depth} fill={ink(FOLLOWED)} />
          </Plate>
          <Words
            slab={own}
            line={alone}
            size={em}
            paints={new Map([[position, "selection"]])}
            follows
          />
        </>
      )}
      {metKeys(recording).map(({ position: key, seconds }) => (
        <path key={key} class="focus-asking" d={arc(wayTo(key, 0.6))} style={cue(seconds)} />
      ))}
      {threads.toSorted((a, b) => Number(a === bright) - Number(b === bright)).map((thread) => (
        <g key={thread.key} {...answering(threadLive(thread, recording, cast.panel!.part.name))}>
          <Arc
            way={wayTo(thread.key)}
            weight={thread.weight}
            paint={paintOf(thread)}
            em={em}
            look={thread.cut ? "cut" : idle ? "idle" : thread === bright ? "bright" : "faint"}
            value={values && !recording.before && !recording.slope
              ? rowOn(values, thread.key, subject)
              : undefined}
          />
        </g>
      ))}
      {others.map((key) => {
        const thread = threadTo(key);
        const radius = thread ? (thread === bright ? 0.52 : 0.34) : 0.22;
        const paint = thread ? paintOf(thread) : "metal";
        return <Post key={key} at={postOf(key)} {...{ radius, em, paint }} />;
      })}
      <Post at={query} radius={0.62} em={em} paint="brass" receives />
      {threads.map((thread) => (
        <Word
          key={thread.key}
          class={`focus-figure appears ${thread === bright ? "strong" : ""}`}
          style={cue(THREADS)}
          text={plain && !thread.cut
            ? formatPercent(thread.attention, 0)
            : figureOf(thread, recording)}
          size={size * (thread === bright ? 1.04 : 0.9)}
          paint="text"
          {...placeOf(thread.key, 0.24)}
        />
      ))}
      {explains && <Aside at={postOf(0)} room={room} place={parkingOf(recording)!} />}
    </g>
  );
}
