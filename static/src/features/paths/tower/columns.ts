/** Where each token's stream stands. */

import { sum } from "../../../basics/arrays.ts";
import { emsOf } from "../../../widgets/diagram/fit.ts";

export interface Column {
  key: string;
  tower: number;
  /** Its first token, counted through the towers from the lowest. */
  place: number;
  /** How many tokens it stands for, if they are closed up. Otherwise 0. */
  closed: number;
  /** Its middle. */
  x: number;
  width: number;
}

/** The margin beside the outer columns. */
export const SIDE = 20;
export const TILE_TYPE = 13.5;
const [NARROWEST, WIDEST, CLOSED, BETWEEN_TOWERS] = [34, 104, 15, 18];
/** The least share of their own widths that the tiles shrink to, before the picture scrolls. */
const SQUEEZE = { open: 0.9, closed: 0.74 };

/** Once some tokens are closed up, the rest take this share of the room, and spread out in it. */
const CONTEXT = 0.66;

const widthOf = (word: string) =>
  Math.min(Math.max(emsOf(word) * TILE_TYPE + 17, NARROWEST), WIDEST);

function listed(towers: string[][], kept: (place: number) => boolean): Column[] {
  const columns: Column[] = [];
  let place = 0;
  for (const [tower, words] of towers.entries()) {
    for (const word of words) {
      const [last, open] = [columns.at(-1), kept(place)];
      const width = open ? widthOf(word) : CLOSED;
      if (!open && last?.closed && last.tower === tower) last.closed++;
      else columns.push({ key: `${open} ${place}`, tower, place, closed: +!open, x: 0, width });
      place++;
    }
  }
  return columns;
}

export const columnAt = (columns: Column[], place: number) =>
  columns.findLast((column) => column.place <= place)!;

const total = (columns: Column[]) => sum(columns.map(({ width }) => width));

/** The tokens nearest to the touched ones stay open for as long as there is room. */
function fitted(towers: string[][], touched: Set<number>, room: number): Column[] {
  const all = listed(towers, () => true);
  if (total(all) * SQUEEZE.open <= room) return all;
  const kept = new Set(touched);
  const away = (place: number) => Math.min(...[...touched].map((at) => Math.abs(at - place)));
  let columns = listed(towers, (place) => kept.has(place));
  for (const [place] of all.map((_, at) => [at, away(at)]).sort((a, b) => a[1] - b[1])) {
    kept.add(place);
    const wider = listed(towers, (at) => kept.has(at));
    if (total(wider) > room * CONTEXT) break;
    columns = wider;
  }
  return columns;
}

/** Between `left` and `right`, or past `right` if even the touched tokens alone need more. */
export function columnsOf(towers: string[][], touched: Set<number>, left: number, right: number) {
  const room = right - left - BETWEEN_TOWERS * (towers.length - 1);
  const columns = fitted(towers, touched, room);
  const open = columns.filter(({ closed }) => !closed);
  const [own, spare] = [total(open), room - total(columns)];
  // Spare room goes to the narrowest, so that the columns are as even as their words allow.
  const even = open.map(({ width }) => width).sort((a, b) => a - b).reduce(
    (least, _, at, all) => Math.min(least, (spare + sum(all.slice(0, at + 1))) / (at + 1)),
    WIDEST + 24,
  );
  for (const column of open) {
    column.width = spare < 0
      ? column.width * Math.max(1 + spare / own, SQUEEZE.closed)
      : Math.max(column.width, even);
  }
  let edge = left + Math.max(0, room - total(columns)) / 2;
  for (const column of columns) {
    column.x = edge + column.width / 2 + BETWEEN_TOWERS * column.tower;
    edge += column.width;
  }
  return columns;
}
