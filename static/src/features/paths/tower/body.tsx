/** What the threads run between: plates, streams and tiles. */

import { counted } from "../../../basics/numbers.ts";
import { capitalised } from "../../../basics/visible.ts";
import { showBlock } from "../../../selection/actions.ts";
import { type Picture, showWholeModel } from "../../../selection/paths/picture.ts";
import { ink, Words } from "../../../widgets/diagram/paper.tsx";
import { tipped } from "../../../widgets/marks/tip.tsx";
import { type Column, columnAt, SIDE, TILE_TYPE } from "./columns.ts";
import type { Subject } from "./bundles.ts";
import { type Layout, TILE } from "./layout.ts";
import { faces, slanted } from "./outlines.ts";
import { levelOf } from "./subject.ts";

export interface Drawn {
  picture: Picture;
  subject: Subject;
  layout: Layout;
}

const leftOf = ({ x, width }: Column) => x - width / 2;
const rightOf = ({ x, width }: Column) => x + width / 2;

export function Box({ outline, paint }: { outline: ReturnType<typeof faces>; paint: string }) {
  return (
    <>
      <path d={outline.top + outline.side + outline.front} fill={ink(paint)} />
      <path d={outline.top} fill={ink("glint")} opacity="0.16" />
      <path d={outline.side} fill={ink("shade")} opacity="0.24" />
      <path d={outline.top + outline.front} fill="none" stroke={ink("shade")} opacity="0.14" />
    </>
  );
}

export function Plates({ picture, subject, layout, selected }: Drawn & { selected: number }) {
  let numbered = Infinity;
  return (
    <>
      {layout.plates.map(({ key, tower, y, thickness, busy }, level) => {
        const columns = layout.columns.filter((column) => column.tower === tower);
        const [left, right] = [leftOf(columns[0]), rightOf(columns.at(-1)!)];
        const { name: stack } = picture.shown.model.stacks[tower];
        const block = level - levelOf(picture, stack, 0);
        const touched = [...subject.threads, ...subject.mlps].filter((mark) => mark.level === level)
          .flatMap((mark) => "from" in mark ? [mark.from, mark.to] : [mark.to]);
        const [lit, lean] = [level === selected, thickness * 0.6];
        const roomy = numbered - y > 11 &&
          (busy || !layout.plates.some((each) => each.busy && Math.abs(each.y - y) < 11));
        if (roomy) numbered = y;
        return (
          <g
            key={key}
            class="whole-plate"
            data-plate={`${stack} ${block}`}
            onClick={() => showBlock(stack, block)}
            onDblClick={() => showWholeModel(false)}
            {...tipped(() =>
              `${stack ? `The ${stack}'s block` : "Block"} ${block}. Click twice to open it`
            )}
          >
            <path
              d={`M${left + lean} ${y + thickness / 2}H${right + lean}v${thickness / 5}H${
                left + lean
              }Z`}
              fill={ink(lit ? "brass" : "plate-front")}
              opacity={busy || lit ? 1 : 0.6}
            />
            <path
              class="face"
              d={slanted(left, right, y, thickness)}
              fill={ink(lit ? "brass" : "bar")}
              opacity={lit ? 0.32 : busy ? 0.27 : 0.17}
            />
            <path
              d={columns.filter(({ place }) => touched.includes(place)).map((column) =>
                slanted(leftOf(column), rightOf(column), y, thickness)
              ).join("")}
              fill={ink(lit ? "brass" : "bar")}
              opacity="0.36"
            />
            {thickness > 5 && (
              <path
                d={columns.slice(1).map((column) =>
                  `M${leftOf(column) - lean} ${y - thickness / 2}l${2 * lean} ${thickness}`
                ).join("")}
                stroke={ink("stage")}
                opacity="0.55"
              />
            )}
            {roomy && !picture.plain && (
              <g class="whole-number">
                <Words x={left - 6} y={y + 1} size={9.5} anchor="end" room={17}>{`${block}`}</Words>
              </g>
            )}
          </g>
        );
      })}
    </>
  );
}

/** A stream is faint, but for as far up as a thread or the answer draws on it. */
export function Streams({ subject, layout, tip }: Drawn & { tip: number }) {
  const { columns, towers, strands } = layout;
  const rising = ({ x, tower }: Column, to: number) => `M${x} ${towers[tower].base}V${to}`;
  const reach = new Map([[subject.followed, tip + 8]]);
  for (const { key, start, arrival } of strands) {
    const { from, to } = subject.threads.find((thread) => thread.key === key)!;
    for (const [place, y] of [[from, start], [to, arrival]]) {
      reach.set(place, Math.min(reach.get(place) ?? y, y));
    }
  }
  const faint = (closed: boolean) =>
    columns.filter((column) => !!column.closed === closed).map((column) =>
      rising(column, towers[column.tower].top + 4)
    ).join("");
  return (
    <g fill="none" stroke={ink("bar")} pointer-events="none">
      <path d={faint(false)} opacity="0.2" />
      <path d={faint(true)} opacity="0.35" stroke-dasharray="1 4" />
      <path
        d={[...reach].map(([place, y]) => rising(columnAt(columns, place), y)).join("")}
        stroke-width="1.4"
      />
    </g>
  );
}

export function Tiles({ picture, subject, layout }: Drawn) {
  const words = subject.towers.flatMap(({ words }) => words);
  const touched = new Set([
    ...subject.threads.flatMap(({ from, to }) => [from, to]),
    ...subject.mlps.map(({ to }) => to),
  ]);
  return (
    <>
      <g class={picture.plain ? undefined : "whole-number"}>
        {picture.shown.model.stacks.map(({ name }, tower) =>
          name && (
            <Words
              key={name}
              x={tower ? layout.width - SIDE : SIDE}
              y={layout.towers[1].base + TILE + 8}
              anchor={tower ? "end" : "start"}
              strong
            >
              {`${capitalised(name)} ${tower ? "↑" : "↓"}`}
            </Words>
          )
        )}
      </g>
      {layout.columns.map((column) => {
        const { key, tower, place, closed, x, width } = column;
        const y = layout.towers[tower].base;
        const first = place - layout.columns.find((each) => each.tower === tower)!.place;
        const [followed, busy] = [place === subject.followed, touched.has(place)];
        const tip = closed
          ? `${counted(closed, "token")} from position ${first}, closed up`
          : `“${words[place]}”, position ${first}`;
        return (
          <g key={key} class="whole-tile" data-closed={closed} {...tipped(() => tip)}>
            <g opacity={closed ? 0 : followed || busy ? 1 : 0.5}>
              <Box
                outline={faces(leftOf(column) + 0.5, y, width - 1, TILE - 2, 5)}
                paint={followed ? "brass" : busy ? "bed" : "tile"}
              />
            </g>
            <Words
              x={x + (closed ? 0 : 2.5)}
              y={y + TILE / 2 + 1.5}
              size={TILE_TYPE}
              anchor="middle"
              room={closed ? width - 2 : width - 10}
              strong={followed || busy}
              paint={followed ? "shade" : busy ? "text" : "text-3"}
            >
              {closed ? "···" : words[place]}
            </Words>
          </g>
        );
      })}
    </>
  );
}
