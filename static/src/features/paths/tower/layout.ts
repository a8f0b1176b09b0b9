/** The whole model, from the front: plates from the lowest block up, and what rises between them. */

import { greatest, sum, upTo } from "../../../basics/arrays.ts";
import type { Frame } from "../../../widgets/diagram/paper.tsx";
import { type Band, bandOf, type Bundle, collide, FLOOR, type Label } from "./band.ts";
import { type Column, columnAt, columnsOf } from "./columns.ts";
import { type Phrase, type Piece, sentence, set } from "./lettering.ts";

/** Levels count the blocks, and places the tokens, through the towers from the lowest. */
export interface Mark {
  key: string;
  level: number;
  to: number;
  value: number;
  words: Phrase;
}

export interface Thread extends Mark {
  from: number;
  /** It keeps its number however little room there is. */
  named: boolean;
  told: (Piece & { number?: number })[];
}

export interface Subject {
  towers: { blocks: number; words: string[] }[];
  followed: number;
  /** The strongest first. */
  threads: Thread[];
  mlps: Mark[];
}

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
export const SIDE = 20;
/** Between an encoder's highest block and its decoder's tiles. */
const BETWEEN_TOWERS = 30;
const UNDER = 7;
const RAIL_HEADER = 72;
/** An idle block's height: where the rail can give it a row, and at most. */
const PITCH = { row: 18, most: 64 };
/** Tried in turn until one fits: how many threads get their numbers, and the widest one's width. */
const DETAILS = [
  { numbered: 16, widest: 11, idle: 130 },
  { numbered: 12, widest: 10, idle: 110 },
  { numbered: 9, widest: 9, idle: 90 },
  { numbered: 7, widest: 8, idle: 60 },
  { numbered: 5, widest: 7, idle: 40 },
  { numbered: 3, widest: 6, idle: 30 },
];
type Detail = typeof DETAILS[number] & { everyBlock?: boolean };
const SCROLLING: Detail = { ...DETAILS[2], idle: 240, everyBlock: true };

export const widthOf = (columns: Column[], least: number) =>
  Math.max(least, Math.round(columns.at(-1)!.x + columns.at(-1)!.width / 2 + SIDE));

/** A token's thread to itself sets out from beside its stream. */
function endsOf(columns: Column[], { from, to }: Thread): number[] {
  const [source, { x, width }] = [columnAt(columns, from), columnAt(columns, to)];
  return [from === to ? x - Math.min(width / 2, 26) : source.x, x];
}

export function columnsFor({ towers, threads, mlps, followed }: Subject, width: number): Column[] {
  const touched = [
    followed,
    ...threads.flatMap(({ from, to }) => [from, to]),
    ...mlps.map(({ to }) => to),
  ];
  return columnsOf(towers.map(({ words }) => words), new Set(touched), SIDE, width - SIDE);
}

function bandsOf(subject: Subject, columns: Column[], width: number, detail: Detail): Band[] {
  const { towers, threads, mlps, followed } = subject;
  const xOf = (place: number) => columnAt(columns, place).x;
  const most = greatest(threads.map(({ value }) => value)) || 1;
  const mostOfAll = greatest([most, ...mlps.map(({ value }) => value)]);
  const [edges, type] = [[SIDE, width - 6], width < 600 ? 11 : 12];
  const room = edges[1] - edges[0];

  return upTo(sum(towers.map(({ blocks }) => blocks))).map((level) => {
    const here = threads.filter((thread) => thread.level === level);
    const numbered = (thread: Thread) =>
      thread.named || threads.indexOf(thread) < detail.numbered ||
      detail.everyBlock && thread === here[0];
    const bundles = [...Map.groupBy(here, ({ from, to }) => `${level} ${from} ${to}`)].map(
      ([key, own]): Bundle => {
        const [from, to] = endsOf(columns, own[0]);
        const strands = own.toSorted((a, b) => b.value - a.value);
        const numbers = set(strands.map(({ words }) => words), type, room);
        const told = own.flatMap((thread) =>
          thread.told.map(({ number, ...piece }) => (
            {
              key: `${thread.key} ${number}`,
              ...sentence(piece, type + (number ? 1.5 : 0), room, number),
            }
          ))
        );
        return {
          from,
          to,
          late: columnAt(columns, own[0].from).tower !== columnAt(columns, own[0].to).tower,
          strands: strands.map(({ key, value }) => (
            { key, width: Math.max(1.3, detail.widest * Math.abs(value) / most) }
          )),
          labels: [...own.some(numbered) ? [{ key, ...numbers }] : [], ...told],
        };
      },
    );
    const beads = mlps.filter((mlp) => mlp.level === level).map(({ key, to, value, words }) => ({
      key,
      x: xOf(to),
      size: 3.5 + 5 * Math.abs(value) / mostOfAll,
      label: { key, ...set([words], type, room) },
    }));
    const live = threads.filter((thread) => thread.level > level).map(({ from }) => from);
    const streams = new Set([followed, ...live, ...here.map(({ to }) => to)].map(xOf));
    return bandOf(bundles, beads, [...streams], edges);
  });
}

/** A word beside the threads that leave it, wherever that takes no room. */
function namesIn(band: Band, level: number, subject: Subject, columns: Column[]): Band["labels"] {
  const words = subject.towers.flatMap(({ words }) => words);
  const names: Band["labels"] = [];
  for (const { from, to } of subject.threads.filter((thread) => thread.level === level)) {
    const own = set([[{ text: words[from], paint: "text-3" }]], 11.5, Infinity);
    const x = columnAt(columns, from).x - 8 - own.width;
    const name = { ...own, key: `${level} ${from}`, x, y: FLOOR - 1 };
    const free = ![...band.taken, ...names].some((each) => collide(name, each, 3));
    if (free && from < to && x >= SIDE) names.push(name);
  }
  return names;
}

/** Between `top` and `bottom` if it can be, and `width` wide. Otherwise larger, to be scrolled. */
export function layOut(subject: Subject, least: number, top: number, bottom: number): Layout {
  const columns = columnsFor(subject, least);
  const width = widthOf(columns, least);
  const count = subject.towers.length;
  const room = bottom - top - count * (TILE + 8) - (count - 1) * BETWEEN_TOWERS;

  function sized(detail: Detail) {
    const bands = bandsOf(subject, columns, width, detail);
    const idle = bands.filter(({ height }) => !height).length;
    const pitch = Math.max(2, Math.min(PITCH.row, detail.idle / idle));
    const heights = bands.map(({ height }) => height ? UNDER + height + 4 : pitch);
    return { bands, heights, spare: room - sum(heights) };
  }
  let { bands, heights, spare } = sized(DETAILS[0]);
  for (const detail of [...DETAILS.slice(1), SCROLLING]) {
    if (spare < 0) ({ bands, heights, spare } = sized(detail));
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
      const lifted = y - (own - UNDER - band.height - 4) * 0.55;
      for (const { key, width, lane, arrival } of band.strands) {
        const thread = subject.threads.find((each) => each.key === key)!;
        const [from, to] = endsOf(columns, thread);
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
    floor -= BETWEEN_TOWERS;
  }
  return layout;
}

/** The rail's rows, in a view of this height. The selected block has the first claim, then the busy. */
export function railOf(
  { plates, towers }: Layout,
  selected: number,
  scrolled: number,
  height: number,
) {
  const claim = (level: number) => level === selected ? 2 : +plates[level].busy;
  const given: Plate[] = [];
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
