/** A part with no numbers to act with, in line work: its shapes, and which threads it allows. */

import type { PartDescription } from "../../../api/types.ts";
import { upTo } from "../../../basics/arrays.ts";
import { formatShape } from "../../../basics/numbers.ts";
import { sampleOfExperts } from "../../../model/layers.ts";
import { phraseOf } from "../../../model/roles/phrases.ts";
import type { Subject } from "../drawing/subject.ts";
import { pipe, type Scene } from "./foot.tsx";
import { Plate, Said, Word } from "./plates.tsx";
import { footSlabs, onTop, type Slab } from "./set.ts";
import { Arc, POST, Post } from "./threads.tsx";

type Deck = Scene<Subject> & { slab: Slab };

const POSTS = 7;

type OutlineProps = Pick<Deck, "slab" | "room"> & { part: PartDescription; title: string };

function Outline({ part, title, slab, room, leads }: OutlineProps & { leads?: boolean }) {
  const { em } = room;
  return (
    <>
      <Plate slab={slab} room={room} look={`unfilled ${leads ? "lead" : ""}`} />
      <Word text={formatShape(part.shape)} size={em * 0.9} {...onTop(slab, room, 0.5, 0.5)} />
      <Said
        phrase={{ ...phraseOf(part, title), token: "a token", paint: "selection" }}
        x={slab.x + em * 0.6}
        y={slab.y + slab.front / 2}
        size={em * 0.9}
        room={slab.width - em}
      />
    </>
  );
}

/** Words side by side on the deck's front, each with its middle and its width as shares of that. */
const Front = ({ slab, room, words }: Deck & { words: [string, number, number][] }) => (
  <>
    <Plate slab={slab} room={room} look="unfilled lead" />
    {words.map(([text, middle, share]) => (
      <Word
        key={text}
        text={text}
        x={slab.x + middle * slab.width}
        y={slab.y + slab.front / 2}
        size={room.em}
        room={share * slab.width}
      />
    ))}
  </>
);

function Looks(deck: Deck) {
  const { cast: { lead }, room, slab } = deck;
  const [{ em }, own] = [room, lead.cross ? POSTS - 1 : POSTS >> 1];
  const masked = lead.parts.some(({ mask }) => mask);
  const posts = upTo(POSTS).map((at) => {
    const { x, y } = onTop(slab, room, (at + 0.5) / POSTS, 0.5);
    return { x, y: y - em * POST };
  });
  const highest = Math.min(posts[0].y - room.top, slab.width / 4);
  const words: [string, number, number][] = lead.cross
    ? [["the source’s tokens", 0.4, 0.6], ["a token", 0.9, 0.2]]
    : [["earlier", 0.2, 0.3], ["a token", 0.5, 0.3], [masked ? "hidden" : "later", 0.8, 0.3]];
  return (
    <>
      <Front {...deck} words={words} />
      {posts.map((from, at) =>
        (at < own || at > own && !masked) && (
          <Arc
            key={`from ${at}`}
            way={{ from, to: posts[own], height: highest * Math.abs(own - at) / own }}
            {...{ em, weight: 0, paint: "text-2" }}
            look="idle"
          />
        )
      )}
      {posts.map((post, at) => (
        <Post key={at} at={post} radius={0.4} em={em} paint={at === own ? "brass" : "metal"} />
      ))}
    </>
  );
}

/** Which ones work depends on the token, so those that stand are evenly spaced. */
function Shelf(deck: Deck) {
  const { subject: { model: { sizes } }, room, slab } = deck;
  const [sample, pitch] = [sampleOfExperts(sizes), (slab.width - room.em) / sizes.expert];
  const { x, y } = onTop(slab, room, 0, 0.4);
  const text = `A token goes to any ${sizes.choice} of the ${sizes.expert} experts`;
  return (
    <>
      <Front {...deck} words={[[text, 0.5, 0.95]]} />
      {upTo(sizes.expert).map((expert) => {
        const stands = sample.includes(expert);
        const height = stands ? (y - room.top) * 0.7 : room.em * 0.7;
        return (
          <rect
            key={expert}
            class={`focus-expert ${stands ? "stands" : ""}`}
            x={x + room.em / 2 + (expert + 0.15) * pitch}
            y={y - height}
            width={pitch * 0.7}
            height={height}
          />
        );
      })}
    </>
  );
}

export function Blueprint({ cast, subject, room }: Scene<Subject>) {
  const { act, part, lead, panel } = cast;
  const { em, x, width, top, bottom } = room;
  const Own = act === "attention" ? Looks : act === "experts" ? Shelf : null;
  const plates = cast.plates.filter((member) => Own || member.panel !== panel);
  const slabs = footSlabs(room, plates.length, 1.5);
  const under = act === "stream" ? pipe({ cast, subject, room }) : null;
  const floor = under?.top ?? (slabs.length ? slabs[0].y - slabs[0].depth : bottom);
  const [depth, front] = [em * (Own ? 2 : 3), em * 1.7];
  const y = Own ? floor - em * 0.8 - front : (top + floor + depth - front) / 2;
  const slab = { x, y, width, depth, front };
  return (
    <>
      {plates.map(({ layer, panel: { part } }, at) => (
        <Outline key={part.name} title={layer.title} slab={slabs[at]} {...{ part, room }} />
      ))}
      {under?.drawn}
      <g class="focus-lead">
        {Own
          ? <Own {...{ cast, subject, room, slab }} />
          : <Outline title={lead.title} {...{ part, slab, room }} leads />}
      </g>
    </>
  );
}
