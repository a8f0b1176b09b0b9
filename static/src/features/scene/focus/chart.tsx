/** Any part but attention: a few of its numbers stand on its deck, and move from what they were. */

import { MathUtils } from "three";
import { greatest } from "../../../basics/arrays.ts";
import { emsOf } from "../../../widgets/diagram/fit.ts";
import { ink } from "../flat/marks.tsx";
import { options } from "../state.ts";
import { type Bar, figureFor } from "./figures.ts";
import { footOf, Plus, type Scene } from "./foot.tsx";
import { answering, cue, Plate, Said, Word } from "./plates.tsx";
import { apart, type Slab } from "./set.ts";

/** When the bars begin to move, in seconds, and how long the wave takes to cross them. */
const [MOVES, WAVE] = [0.7, 0.9];

const finite = (value = 0) => Number.isFinite(value) ? value : 0;

export function Chart(scene: Scene) {
  const { cast, subject, room } = scene;
  const { em, x, width, top, small } = room;
  const { bars, phrase, notes, outlined } = figureFor(cast, subject, options.value, width / em);
  const foot = footOf(scene);
  const [worded, figured] = [bars.some(({ word }) => word), bars.some(({ figure }) => figure)];
  const beam = em * (small ? 1.5 : 2);
  const front = em * 1.7;
  const y = foot.top - beam - front;
  // The deck is a tray that faces the viewer, and the bars lie in it.
  const deck: Slab = { x, y, width, depth: y - top, front };
  const joins = cast.act === "write" && outlined;
  const said = [...notes, ...outlined ? [joins ? "gold: added" : "outline: before"] : []];
  const lines = width < 30 * em && said.length > 2 ? [said.slice(0, 1), said.slice(1)] : [said];
  const under = em * (worded ? 1.5 : 0.3);
  const over = em * ((figured ? 1.3 : 0.3) + (said.length && lines.length));
  const drawn = bars.flatMap(({ value, before }) => outlined ? [value, before!] : value).map(
    finite,
  );
  const [high, low] = [1, -1].map((sign) => greatest(drawn.filter((value) => value * sign > 0)));
  const scale = Math.max(0, deck.depth - under - over) / (high + low || 1);
  const zero = top + over + (high + low ? high * scale : deck.depth - under - over);
  const pitch = (width - em) / bars.length;
  const thick = Math.min(pitch * 0.74, em * 3);
  const middle = (at: number) => x + em / 2 + (at + 0.5) * pitch;
  const upright = (at: number, from: number, to: number, share = 1) => ({
    x: middle(at) - thick * share / 2,
    width: thick * share,
    y: zero - Math.max(from, to) * scale,
    height: Math.max(Math.abs(to - from) * scale, 1.5),
  });
  const labels = (text: (bar: Bar) => string | undefined, size: number) =>
    apart(
      bars.flatMap((bar, at) => {
        const [said, wide] = [text(bar), emsOf(text(bar) ?? "") * size + 4];
        const room = bars.length <= 16 ? Math.min(wide, pitch - 2) : wide;
        const place = MathUtils.clamp(middle(at), x + room / 2, x + width - room / 2);
        return said ? { bar, at, text: said, x: place, width: room } : [];
      }).sort((a, b) => Math.abs(b.bar.value) - Math.abs(a.bar.value)),
    );
  const size = em * (bars.length > 16 ? 0.8 : 1);
  const { mouth } = foot;
  const floor = y + front;
  return (
    <g>
      {mouth && (
        <path
          class="focus-beam"
          d={`M${mouth.from} ${mouth.y}H${mouth.to}L${x + width} ${floor}H${x}z`}
        />
      )}
      {foot.drawn}
      {foot.phrase && (
        <Said
          phrase={foot.phrase}
          x={x}
          y={foot.top - em * 0.65}
          size={Math.max(em * 0.8, 14)}
          room={width * 0.85}
        />
      )}
      <g class="focus-lead">
        <Plate slab={deck} room={{ ...room, lean: 0 }} look="lead upright" />
        <Said phrase={phrase} x={x + em * 0.6} y={y + front / 2} size={em} room={width - em} />
      </g>
      {mouth && cast.act === "write" && <Plus x={x + width - em} y={y + front / 2} em={em} />}
      <path class="focus-zero" d={`M${x + em / 2} ${zero}h${width - em}`} />
      {bars.map((bar, at) => {
        const [value, before] = [finite(bar.value), finite(bar.before)];
        const limit = (before < 0 ? low : high) / Math.abs(value || 1);
        const from = value && MathUtils.clamp(before / value, -limit, limit);
        return (
          <g key={at} class="focus-bar" {...answering(bar.live)}>
            <rect
              x={middle(at) - pitch / 2}
              width={pitch}
              y={top}
              height={deck.depth}
              fill="transparent"
            />
            <rect
              class="moves"
              {...upright(at, 0, value)}
              fill={ink(bar.paint)}
              style={cue(MOVES + WAVE * at / bars.length, {
                "--from": from,
                transformOrigin: `0 ${zero}px`,
              })}
            />
            {outlined && !joins && <rect class="was" {...upright(at, 0, before)} />}
            {joins && (
              <rect
                class="joins"
                {...upright(at, before, value, 0.55)}
                style={cue(WAVE * at / bars.length, {
                  "--from": `${mouth!.from - middle(at)}px ${mouth!.y - zero + value * scale}px`,
                })}
              />
            )}
          </g>
        );
      })}
      {labels(({ figure }) => figure, size).map(({ bar, at, text, x, width }, rank) => (
        <Word
          key={at}
          class={`focus-figure appears ${rank ? "" : "strong"}`}
          style={cue(MOVES + WAVE)}
          {...{ text, x, size }}
          room={width}
          y={zero - Math.max(finite(bar.value), 0) * scale - em * 0.7}
          paint={rank ? "text-2" : "text"}
        />
      ))}
      {labels(({ word }) => word, size).map(({ at, text, x, width }, rank) => (
        <Word
          key={at}
          class={`focus-word ${rank ? "" : "strong"}`}
          {...{ text, x, size }}
          room={width}
          y={y - em * 0.75}
          paint={rank ? "text-2" : "text"}
        />
      ))}
      {lines.map((line, row) => (
        <Word
          key={row}
          class="focus-notes"
          text={line.join(" · ")}
          text-anchor="end"
          x={x + width - em / 2}
          y={top + em * (0.75 + row)}
          size={Math.max(em * 0.72, 13)}
          room={width - em}
          paint="text-2"
        />
      ))}
    </g>
  );
}
