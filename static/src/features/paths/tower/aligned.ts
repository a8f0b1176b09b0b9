/** What the rail and the chips line up with. */

import type { Token } from "../../../api/types.ts";
import { upTo } from "../../../basics/arrays.ts";
import { type Layout, PITCH, type Plate } from "./layout.ts";

/** No row has room nearer to the stage's top. */
export const RAIL_HEADER = 72;
const NARROWEST_CHIP = 39;

type Row = Pick<Plate, "y" | "busy" | "tower">;

/** The rail's rows, in a view of this height. The selected block has the first claim, then the busy. */
export function railOf(
  { plates, towers }: { plates: Row[]; towers: { top: number }[] },
  selected: number,
  scrolled: number,
  height: number,
) {
  const claim = (level: number) => level === selected ? 2 : +plates[level].busy;
  const given: Row[] = [];
  for (const level of upTo(plates.length).reverse().sort((a, b) => claim(b) - claim(a))) {
    const { y } = plates[level];
    const inView = y - scrolled > RAIL_HEADER && y - scrolled < height - 8;
    if (inView && given.every((each) => Math.abs(each.y - y) >= PITCH.row - 0.5)) {
      given.push(plates[level]);
    }
  }
  const above = (y: number) => height + scrolled - y;
  return {
    rows: towers.map((_, at) =>
      plates.filter(({ tower }) => tower === at).map((plate) =>
        given.includes(plate) ? above(plate.y) : null
      )
    ),
    tops: towers.map(({ top }) => above(top)),
  };
}

/** The chips can stand over their streams if they are one row, all in view, and their ids fit. */
export function chipsOf({ columns, towers, width }: Layout, seen: number, tokens: Token[]) {
  if (towers.length > 1 || width > seen || tokens.some(({ character }) => character)) return null;
  if (columns.some(({ closed, width }) => closed || width < NARROWEST_CHIP)) return null;
  return { left: columns[0].x - columns[0].width / 2, widths: columns.map(({ width }) => width) };
}
