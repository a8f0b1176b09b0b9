/** The whole model, from the front: plates from the lowest block up, and what rises between them. */

import { sum, upTo } from "../../../basics/arrays.ts";
import type { Frame } from "../../../widgets/diagram/paper.tsx";
import type { Label } from "./band.ts";
import { bandsOf, type Detail, namesIn, type Subject } from "./bundles.ts";
import { type Column, columnAt, columnsOf, SIDE } from "./columns.ts";

export interface Plate {
  key: string;
  tower: number;
  /** Its middle. */
  y: number;
  thickness: number;
  busy: boolean;
}

export interface Strand {
  key: string;
  level: number;
  from: number;
  to: number;
  width: number;
  /** The heights at which it leaves its plate, runs across, and joins its stream. */
  start: number;
  lane: number;
  arrival: number;
}

/** From the top left corner. */
export interface Layout {
  width: number;
  height: number;
  columns: Column[];
  plates: Plate[];
  /** Of each tower: the top of its tiles, and of its highest block. */
  towers: { key: string; base: number; top: number }[];
  strands: Strand[];
  beads: { key: string; x: number; y: number; size: number }[];
  labels: (Label & Frame)[];
}

export const TILE = 30;
/** Between an encoder's highest block and its decoder's tiles. */
const BETWEEN_TOWERS = { usual: 30, least: 10 };
const UNDER = 6;
/** An idle block's height: where the rail can give it a row, and at most. */
export const PITCH = { row: 18, most: 64 };
/** Tried in turn until one fits. `idle` is the height that the idle blocks share. */
const DETAILS = [
  { numbered: 16, widest: 11, air: 1, idle: 130 },
  { numbered: 16, widest: 10, air: 0.6, idle: 110 },
  { numbered: 16, widest: 9, air: 0.3, idle: 90 },
  { numbered: 12, widest: 8, air: 0.2, idle: 70 },
  { numbered: 9, widest: 7, air: 0.1, idle: 50 },
  { numbered: 6, widest: 6, air: 0, idle: 40 },
  { numbered: 3, widest: 6, air: 0, idle: 30 },
  { numbered: 0, widest: 5, air: 0, idle: 16 },
  { numbered: 0, widest: 5, air: -0.4, idle: 16 },
];
const SCROLLING = { numbered: 8, widest: 8, air: 0.4, idle: 130, everyBlock: true };

export const widthOf = (columns: Column[], least: number) =>
  Math.max(least, Math.round(columns.at(-1)!.x + columns.at(-1)!.width / 2 + SIDE));

export function columnsFor({ towers, threads, mlps, followed }: Subject, width: number): Column[] {
  const touched = [
    followed,
    ...threads.flatMap(({ from, to }) => [from, to]),
    ...mlps.map(({ to }) => to),
  ];
  return columnsOf(towers.map(({ words }) => words), new Set(touched), SIDE, width - SIDE);
}

/** Between `top` and `bottom` if it can be, and `width` wide. Otherwise larger, to be scrolled. */
export function layOut(subject: Subject, least: number, top: number, bottom: number): Layout {
  const columns = columnsFor(subject, least);
  const width = widthOf(columns, least);
  const count = subject.towers.length;
  const room = bottom - top - count * (TILE + 8);

  function sized(detail: Detail & { idle: number }) {
    const bands = bandsOf(subject, columns, width, detail);
    const idle = bands.filter(({ height }) => !height).length;
    const pitch = Math.min(PITCH.row, detail.idle / idle);
    const heights = bands.map(({ height }) => height ? UNDER + height : pitch);
    const between = BETWEEN_TOWERS[detail.air < 0 ? "least" : "usual"];
    return { bands, heights, between, spare: room - (count - 1) * between - sum(heights) };
  }
  let { bands, heights, between, spare } = sized(DETAILS[0]);
  for (const detail of [...DETAILS.slice(1), SCROLLING]) {
    if (spare < 0) ({ bands, heights, between, spare } = sized(detail));
  }

  // Spare height goes first to give idle blocks their rows, then to air the busy ones, then to all.
  const share = (wanted: (level: number) => number) => {
    const wants = heights.map((_, level) => Math.max(0, wanted(level)));
    const given = Math.max(0, Math.min(spare, sum(wants)));
    wants.forEach((want, level) => heights[level] += want && want * given / sum(wants));
    spare -= given;
  };
  share((level) => PITCH.row - heights[level]);
  share((level) => bands[level].height ? 22 : 5);
  share((level) => bands[level].height ? 30 : PITCH.most - heights[level]);

  const height = bottom - Math.min(0, spare);
  const layout: Layout = {
    width,
    height,
    columns,
    plates: [],
    towers: [],
    strands: [],
    beads: [],
    labels: [],
  };
  let floor = height;
  for (const [tower, { blocks }] of subject.towers.entries()) {
    const base = floor - TILE;
    floor = base - 8;
    for (const level of upTo(blocks).map((block) => block + layout.plates.length)) {
      const [band, own] = [bands[level], heights[level]];
      const y = floor - Math.min(UNDER, own / 2);
      const thickness = Math.min(10, own * 0.6);
      layout.plates.push({ key: `${level}`, tower, y, thickness, busy: !!band.height });
      const lifted = y - (own - UNDER - band.height) * 0.55;
      for (const { key, width, lane, arrival } of band.strands) {
        const thread = subject.threads.find((each) => each.key === key)!;
        const [from, to] = [thread.from, thread.to].map((place) => columnAt(columns, place).x);
        layout.strands.push({
          key,
          level,
          from,
          to,
          width,
          start: y,
          lane: lifted - lane,
          arrival: lifted - arrival,
        });
      }
      layout.beads.push(
        ...band.beads.map(({ key, x, y, size }) => ({ key, x, size, y: lifted - y })),
      );
      const turned = (from: number) => (label: Label & Frame) => ({
        ...label,
        y: from - label.y - label.height,
      });
      layout.labels.push(
        ...band.labels.map(turned(lifted)),
        ...namesIn(band, level, subject, columns).map(turned(y)),
      );
      floor -= own;
    }
    layout.towers.push({ key: `${tower}`, base, top: floor });
    floor -= between;
  }
  return layout;
}
