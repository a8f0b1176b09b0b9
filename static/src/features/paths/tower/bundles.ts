/** Each block's threads, gathered into bundles and given their widths and labels. */

import { greatest, sum, upTo } from "../../../basics/arrays.ts";
import { type Band, bandOf, type Bundle, collide, FLOOR } from "./band.ts";
import { type Column, columnAt, SIDE } from "./columns.ts";
import { alone, type Phrase, type Piece, sentence, set } from "./lettering.ts";

/** Levels count the blocks, and places the tokens, through the towers from the lowest. */
export interface Mark {
  key: string;
  level: number;
  to: number;
  value: number;
  /** Its numbers, if it has any. */
  words: Phrase;
}

export interface Thread extends Mark {
  from: number;
  /** It keeps its number however little room there is. */
  named: boolean;
  /** Its head's role, or that it is parked. */
  tag?: string;
  told: (Piece & { number?: number })[];
}

export interface Subject {
  towers: { blocks: number; words: string[] }[];
  followed: number;
  /** The strongest first. */
  threads: Thread[];
  mlps: Mark[];
}

export interface Detail {
  /** How many of the strongest threads get their numbers. */
  numbered: number;
  /** So does the strongest of each block. */
  everyBlock?: boolean;
  /** The strongest one's width. */
  widest: number;
  /** Up to 1. At 0 the marks are close, and under it they all but touch. */
  air: number;
}

/** A tag that a whole bundle shares is said once. */
function phrasesOf(strands: Thread[], narrow: boolean): Phrase[] {
  const several = strands.length > 1;
  const shared = several && strands.every(({ tag }) => tag === strands[0].tag);
  return strands.map(({ words, tag }, at) => [
    ...at || narrow ? [] : [{ text: several ? "heads" : "head", paint: "text-3" }],
    ...words,
    ...tag && (!shared || at === strands.length - 1)
      ? [{
        text: shared ? `${at > 1 ? "all" : "both"} ${tag}` : tag,
        paint: "text-2",
        shape: "tag" as const,
      }]
      : [],
  ]);
}

export function bandsOf(
  subject: Subject,
  columns: Column[],
  width: number,
  detail: Detail,
): Band[] {
  const { towers, threads, mlps, followed } = subject;
  const xOf = (place: number) => columnAt(columns, place).x;
  const most = greatest(threads.map(({ value }) => value)) || 1;
  const mostOfAll = greatest([most, ...mlps.map(({ value }) => value)]);
  const narrow = width < 600;
  const [edges, type] = [[SIDE, width - 6], narrow || detail.air <= 0 ? 11 : 12];
  const room = edges[1] - edges[0];

  return upTo(sum(towers.map(({ blocks }) => blocks))).map((level) => {
    const here = threads.filter((thread) => thread.level === level);
    const numbered = (thread: Thread) =>
      thread.words.length && (thread.named || threads.indexOf(thread) < detail.numbered ||
        detail.everyBlock && thread === here[0]);
    const bundles = [...Map.groupBy(here, ({ from, to }) => `${level} ${from} ${to}`)].map(
      ([key, own]): Bundle => {
        const [from, to] = [own[0].from, own[0].to].map(xOf);
        const strands = own.toSorted((a, b) => b.value - a.value);
        const rooms = [room, Math.min(room, Math.max(Math.abs(to - from) - 40, 150))];
        const numbers = () =>
          rooms.map((room) => ({
            key,
            ...set(phrasesOf(strands, narrow), type, room),
          }));
        const told = own.flatMap((thread) =>
          thread.told.map(({ number, ...piece }) => {
            const size = type + (number !== undefined ? 1 + detail.air / 2 : 0);
            return [room, Math.max(room / 2, 240)].map((most) => (
              {
                key: `${thread.key} ${number}`,
                ...sentence(piece, size, Math.min(most, room), number),
              }
            ));
          })
        );
        return {
          from,
          to,
          late: columnAt(columns, own[0].from).tower !== columnAt(columns, own[0].to).tower,
          strands: strands.map(({ key, value }) => (
            { key, width: Math.max(1.3, detail.widest * Math.abs(value) / most) }
          )),
          labels: [...own.some(numbered) ? [numbers()] : [], ...told],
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
    return bandOf(bundles, beads, [...streams], edges, detail.air);
  });
}

/** A word beside the threads that leave it, wherever that takes no room. */
export function namesIn(
  band: Band,
  level: number,
  subject: Subject,
  columns: Column[],
): Band["labels"] {
  const words = subject.towers.flatMap(({ words }) => words);
  const names: Band["labels"] = [];
  for (const { from, to } of subject.threads.filter((thread) => thread.level === level)) {
    const own = alone({ text: words[from], paint: "text-3" }, 11.5);
    const x = columnAt(columns, from).x - 8 - own.width;
    const name = { ...own, key: `${level} ${from}`, x, y: FLOOR - 1 };
    const free = ![...band.taken, ...names].some((each) => collide(name, each, 3));
    if (free && from < to && x >= SIDE && name.y + name.height <= band.height) names.push(name);
  }
  return names;
}
