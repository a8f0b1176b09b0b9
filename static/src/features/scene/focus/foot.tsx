/** What stands under the lead's deck: the plates of every token, or the pipe. */

import type { JSX } from "preact";
import { greatest } from "../../../basics/arrays.ts";
import { shortName } from "../../../model/parts.ts";
import { unit } from "../drawing/figures.ts";
import { streamLength, streamLive } from "../drawing/pipe.ts";
import { columnOf, lineOf, type Subject } from "../drawing/subject.ts";
import { live } from "../flat/marks.tsx";
import { options } from "../state.ts";
import type { Cast, Member } from "./cast.ts";
import { type Phrase, type Staged, tokenFor } from "./figures.ts";
import { Plate, respaced, Said, Values, Word, Words } from "./plates.tsx";
import { footSlabs, onTop, type Room, type Slab, spaced } from "./set.ts";

export interface Scene<Shown = Staged> {
  cast: Cast;
  subject: Shown;
  room: Room;
}

/** The highest point of the foot, and where its outlined column meets that. */
export interface Foot {
  top: number;
  mouth: { from: number; to: number; y: number } | null;
  /** What it is, where neither its own front nor the deck says. */
  phrase?: Phrase;
  drawn: JSX.Element;
}

/** The tokens themselves are no part, so they and their ids stand with the one that they pick. */
const isLookup = ({ tower: [tokens], panel }: Cast) => tokens.selects === panel?.part.short;

function standing(member: Member, slab: Slab, { cast, subject: whole, room }: Scene) {
  const { em } = room;
  const { layer, panel } = member;
  const [alone, letter] = [cast.plates.length === 1, panel.letter];
  const subject = { ...whole, recording: respaced(whole.recording, slab.width, em) };
  const { position, phrase } = tokenFor(member, subject.recording, options.value);
  const { line, size } = spaced(lineOf(whole.recording, layer), slab.width, em);
  const from = !alone && letter ? em * (1.2 + letter.length * 0.6) : 0;
  const column = columnOf(line, position)!;
  const [left, right] = [column.from, column.to]
    .map((share) => onTop(slab, room, (from + share * (slab.width - from)) / slab.width, 1));
  const leads = panel === cast.panel;
  const { paint } = phrase;
  const met = /key/.test(panel.part.role) && /query|scores|pattern/.test(cast.part.role);
  const drawn = (
    <g key={panel.part.name}>
      <Plate slab={slab} room={room} look={leads ? "lead" : ""}>
        <Values {...{ member, subject, slab, em, from }} outlined={{ position, paint }} met={met} />
      </Plate>
      {from > 0 && (
        <Word
          class="strong"
          text={letter!}
          size={Math.min(em * 1.15, slab.depth * 0.85)}
          {...onTop(slab, room, from / 2 / slab.width, 0.5)}
        />
      )}
      {alone
        ? (
          <Words
            {...{ slab, line, size }}
            paints={new Map([[position, paint]])}
            ids={isLookup(cast)}
            follows
          />
        )
        : (
          <Said
            phrase={phrase}
            x={slab.x + em * 0.6}
            y={slab.y + slab.front / 2}
            size={em * 0.9}
            room={slab.width - em}
          />
        )}
    </g>
  );
  return { drawn, leads, phrase, mouth: { from: left.x, to: right.x, y: left.y } };
}

function plates(scene: Scene): Foot {
  const { cast, room } = scene;
  const slabs = footSlabs(room, cast.plates.length, isLookup(cast) ? 2.4 : 1.5);
  // In a stack, the lead is on top, next to its deck.
  const stacked = slabs[0]?.y !== slabs[1]?.y && cast.act !== "attention";
  const members = cast.plates.toSorted((a, b) =>
    stacked ? Number(b.panel === cast.panel) - Number(a.panel === cast.panel) : 0
  );
  const all = members.map((member, slot) => standing(member, slabs[slot], scene));
  return {
    top: slabs.length ? slabs[0].y - slabs[0].depth : room.bottom + room.em,
    mouth: (all.find(({ leads }) => leads) ?? all[0])?.mouth ?? null,
    phrase: all.length === 1 && !(cast.act === "vector" && all[0].leads)
      ? all[0].phrase
      : undefined,
    drawn: <g>{all.map(({ drawn }) => drawn)}</g>,
  };
}

/** The stream on its side. It thickens with the followed token's vector, at each stage. */
export function pipe({ cast: { lead, stretches: all }, subject, room }: Scene<Subject>): Foot {
  const { em, x, width, bottom } = room;
  const most = Math.max(3, Math.floor(width / em / 6));
  const level = all.findIndex(({ layer }) => layer === lead);
  const start = Math.max(0, Math.min(level - (most >> 1), all.length - most));
  const stretches = all.slice(start, start + most);
  const lengths = stretches.map(({ tensor }) => subject.recording?.stream.get(tensor))
    .map((rows) => rows && streamLength(rows));
  const [pitch, y] = [width / stretches.length, bottom - em * 2.5];
  const radius = (at: number) =>
    em * (0.25 + 0.85 * unit(lengths[at]! / greatest(lengths as number[])) ** 0.7);
  const drawn = stretches.map(({ layer, tensor }, at) => {
    const [left, chosen] = [x + at * pitch, layer === lead];
    const { kind } = layer.junction!;
    const { choice, tip } = streamLive(tensor, subject);
    const here = layer.inBlock || layer.blocks?.side === "earlier";
    return (
      <g
        key={tensor}
        class="focus-stretch"
        {...live({ tip, choice: here && choice.part === shortName(tensor) ? choice : undefined })}
      >
        <rect
          class={chosen ? "swells" : undefined}
          x={left}
          y={y - radius(at)}
          width={pitch}
          height={2 * radius(at)}
          fill={`url(#focus-${chosen ? "brass" : "metal"})`}
          style={{ "--from": at ? radius(at - 1) / radius(at) : 0 }}
        />
        {kind === "add" && <Plus x={left} y={y} em={em} />}
        <Word
          class={chosen ? "strong" : undefined}
          text={layer.group ?? layer.title}
          x={left + pitch / 2}
          y={bottom - em * 0.7}
          size={em * 0.9}
          room={pitch - em * 0.5}
          paint={chosen ? "selection" : "text-3"}
        />
      </g>
    );
  });
  const from = x + (level - start) * pitch;
  const mouth = { from, to: from + pitch, y: y - radius(level - start) };
  return { top: y - em * 1.1, mouth, drawn: <g>{drawn}</g> };
}

export const Plus = ({ x, y, em }: { x: number; y: number; em: number }) => (
  <g class="sign-plus" transform={`translate(${x} ${y}) scale(${em / 20})`}>
    <circle r="12" />
    <path d="M-6 0H6M0-6V6" />
  </g>
);

export const footOf = (scene: Scene) => scene.cast.act === "stream" ? pipe(scene) : plates(scene);
