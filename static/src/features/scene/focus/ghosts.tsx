/** The rest of the block, in the dark: around the part, and in the small picture of the locator. */

import { loneToken } from "../../../model/layers.ts";
import { choiceOf } from "../drawing/captions.ts";
import type { Subject } from "../drawing/subject.ts";
import { live } from "../flat/marks.tsx";
import type { Cast } from "./cast.ts";
import type { Staged } from "./figures.ts";
import { Plate, Values } from "./plates.tsx";
import type { Room } from "./set.ts";

/** Only so many on each side are ever in view for long enough to need their cells. */
const FILLED = 3;

/** Each layer that is not on the stage, and how many places over or under it that one stands. */
export function ghostsOf({ tower, lead, plates }: Cast) {
  const level = tower.findIndex(({ step }) => step === lead.step);
  const rest = (layers: typeof tower) =>
    layers.filter((layer) => !plates.some((member) => member.layer === layer));
  return [
    ...rest(tower.slice(0, level)).toReversed().map((layer, at) => ({ layer, away: -1 - at })),
    ...rest(tower.slice(level + 1)).map((layer, at) => ({ layer, away: 1 + at })),
  ];
}

export function Ghosts({ cast, subject, room }: { cast: Cast; subject: Subject; room: Room }) {
  const { em, x, width, sky, bottom } = room;
  return (
    <g class="focus-ghosts">
      {ghostsOf(cast).map(({ layer, away }) => {
        const y = (away > 0 ? sky + em * 3.6 : bottom - em * 0.6) - away * em * 2.5;
        const slab = { x: x + em, y, width: width - 2 * em, depth: em * 1.5, front: em * 0.3 };
        const [panel] = layer.panels;
        const filled = subject.recording && Math.abs(away) <= FILLED && panel &&
          /plate|norm/.test(layer.kind) && loneToken(layer, panel, 0) === null;
        const tip = { title: layer.title, note: "Click to move there" };
        return (
          <g key={layer.key} {...live({ choice: choiceOf(layer), tip })}>
            <Plate slab={slab} room={room}>
              {filled && (
                <Values member={{ layer, panel }} subject={subject as Staged} slab={slab} em={em} />
              )}
            </Plate>
          </g>
        );
      })}
    </g>
  );
}

export function Miniature({ cast: { act, tower, lead, plates } }: { cast: Cast }) {
  const pitch = 84 / tower.length;
  const level = (at: number) => 96 - (at + 0.5) * pitch;
  const here = tower.findIndex(({ step }) => step === lead.step);
  return (
    <svg class="focus-miniature" viewBox="0 0 96 100" aria-hidden="true">
      <path d={`M5 ${level(1)}V${level(tower.length - 2)}`} stroke-width="3" />
      {act === "stream" && <path data-lit d={`M5 ${level(here) + 2}v-14`} stroke-width="6" />}
      {tower.map((layer, at) => {
        const leads = at === here && act !== "stream";
        return (
          <path
            key={layer.key}
            data-lit={leads || plates.some((member) => member.layer === layer) || undefined}
            d={`M18 ${level(at)}l74 -7`}
            pathLength={layer.slots * 10 - 1}
            stroke-dasharray="9 1"
            stroke-width={pitch * (leads ? 0.85 : 0.45)}
          />
        );
      })}
    </svg>
  );
}
