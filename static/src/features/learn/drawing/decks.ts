/** Where the decks stand: one for each block, and over them a ledge of next letters. */

import { sum, upTo } from "../../../basics/arrays.ts";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** A long slab, seen from the front and above. Its right end is higher and further away. */
export interface Deck {
  /** The ends of the edge between its top and its front. */
  left: Point;
  right: Point;
  /** On the screen, at its middle: how tall its front and its top are, and the room over it. */
  front: number;
  top: number;
  headroom: number;
  /** How many letters it holds. */
  cells: number;
}

/** How much larger the near end is than the middle. */
const PERSPECTIVE = 0.1;
/** The top's far edge lies this share of its height to the left. */
const LEAN = 0.42;
const SLOPE = 0.058;
/** Of the length, at each end. */
const RIM = 0.014;

export const scaleAt = (along: number) => 1 + PERSPECTIVE * (1 - 2 * along);

/** `deep` runs from 0 at the front edge to 1 at the back, and `down` from there to the foot. */
export function pointOn(deck: Deck, along: number, deep = 0, down = 0): Point {
  const { left, right, front, top } = deck;
  const [share, scale] = [along + PERSPECTIVE * along * (1 - along), scaleAt(along)];
  return {
    x: left.x + (right.x - left.x) * share - LEAN * top * deep * scale,
    y: left.y + (right.y - left.y) * share + (front * down - top * deep) * scale,
  };
}

/** How far along a cell's middle is. A fraction gives its edges. */
export const alongOf = ({ cells }: Deck, cell: number) =>
  RIM + (1 - 2 * RIM) * (cell + 0.5) / cells;

export const cellWidth = ({ left, right, cells }: Deck) => (right.x - left.x) / cells;
export const slopeOf = ({ left, right }: Deck) => (right.y - left.y) / (right.x - left.x);

export const spelled = ({ x, y }: Point) => `${x.toFixed(1)} ${y.toFixed(1)}`;
export const outline = (corners: Point[]) => `M${corners.map(spelled).join("L")}Z`;

export function facesOf(deck: Deck) {
  const face = (...corners: number[][]) =>
    outline(corners.map(([along, deep, down]) => pointOn(deck, along, deep, down)));
  return {
    top: face([0, 0], [1, 0], [1, 1], [0, 1]),
    front: face([0, 0], [1, 0], [1, 0, 1], [0, 0, 1]),
    side: face([0, 0], [0, 1], [0, 1, 1], [0, 0, 1]),
  };
}

/** A cell's patch of the top, from its front left corner round to its back left. */
export function tileOf(deck: Deck, cell: number, share = 0.88): Point[] {
  const [from, to] = [-1, 1].map((side) => alongOf(deck, cell + side * share / 2));
  return [[from, 0.17], [to, 0.17], [to, 0.83], [from, 0.83]]
    .map(([along, deep]) => pointOn(deck, along, deep));
}

/** Where a cell's threads meet: the head of its post. */
export function postOf(deck: Deck, cell: number, height = deck.top * 0.45): Point {
  const along = alongOf(deck, cell);
  const { x, y } = pointOn(deck, along, 0.5);
  return { x, y: y - height * scaleAt(along) };
}

/** A thread's arch. The longest takes all of the headroom. */
export function archOf(deck: Deck, from: number, to: number): string {
  const [start, end] = [postOf(deck, from), postOf(deck, to)];
  const span = Math.abs(from - to) / Math.max(deck.cells - 1, 1);
  const least = Math.min(cellWidth(deck) * 0.48, deck.headroom * 0.6);
  // A cubic whose handles are both this high rises three quarters as far.
  const lift = (least + (deck.headroom - least) * Math.sin(Math.PI / 2 * span) ** 1.3) / 0.75;
  const inward = (end.x - start.x) * (0.06 + 0.17 * span);
  const handles = [
    { x: start.x + inward, y: start.y - lift },
    { x: end.x - inward, y: end.y - lift },
  ];
  return `M${spelled(start)}C${[...handles, end].map(spelled).join(" ")}`;
}

interface Wanted {
  cells: number;
  /** Its share of the room that the decks themselves leave. */
  room: number;
}

/** From the foot up, filling a box. A deck is at most `thickest`. */
function stack(box: Size, wanted: Wanted[], thickest: number, frontShare: number): Deck[] {
  const thickness = Math.min(thickest, box.height / wanted.length * 0.4);
  const [front, top] = [thickness * frontShare, thickness * (1 - frontShare)];
  const rise = Math.min(box.width * SLOPE, box.height * 0.11);
  const spare = box.height - rise - thickness * (wanted.length + PERSPECTIVE) - 2;
  const unit = spare / sum(wanted.map(({ room }) => room));
  let foot = box.height - 1 - front * PERSPECTIVE;
  return wanted.map(({ cells, room }) => {
    const [x, y] = [top * LEAN * scaleAt(0) + 1, foot - front];
    foot -= thickness + room * unit;
    const ends = { left: { x, y }, right: { x: box.width - 1, y: y - rise } };
    return { ...ends, front, top, headroom: room * unit * 0.86, cells };
  });
}

/** Of two blocks, the first mostly looks at neighbours, whose arches are low. */
const forBlocks = (blocks: number, cells: number) =>
  upTo(blocks).map((block) => ({ cells, room: block || blocks !== 2 ? 1 : 0.62 }));

export function layOut(box: Size, blocks: number, letters: number, choices: number) {
  const wanted = [...forBlocks(blocks, letters), { cells: choices, room: 0.62 }];
  const decks = stack(box, wanted, Math.max(30, box.width / 13.5), 0.6);
  return { decks: decks.slice(0, -1), ledge: decks.at(-1)! };
}

/** A small copy has no ledge, and no letters. */
export const layOutSmall = (box: Size, blocks: number, letters: number) =>
  stack(box, upTo(blocks).map(() => ({ cells: letters, room: 1 })), 10, 0.5);

/** A bar on the ledge. A chance of 1 takes all of the headroom. */
export function barOf(ledge: Deck, cell: number, chance: number) {
  const base = tileOf(ledge, cell, 0.72);
  const lid = base.map(({ x, y }) => ({ x, y: y - chance * ledge.headroom }));
  return {
    top: outline(lid),
    front: outline([base[0], base[1], lid[1], lid[0]]),
    side: outline([base[3], base[0], lid[0], lid[3]]),
    lid,
  };
}

/** An arrow from a post up to the foot of a cell of the deck above, with rounded turns. */
export function riserOf(from: Point, above: Deck, cell: number) {
  const foot = pointOn(above, alongOf(above, cell), 0, 1);
  const across = foot.x - from.x;
  const isOver = Math.abs(across) < cellWidth(above) / 2;
  const tip = { x: isOver ? from.x : foot.x, y: foot.y + 3 };
  const head = outline([tip, { x: tip.x + 5, y: tip.y + 9 }, { x: tip.x - 5, y: tip.y + 9 }]);
  const end = { x: tip.x, y: tip.y + 8 };
  if (isOver) return { head, line: `M${spelled(from)}L${spelled(end)}` };
  // The level stretch runs along the deck's foot.
  const level = (x: number) => end.y + 11 + (x - end.x) * slopeOf(above);
  const turn = Math.sign(across) * Math.min(11, Math.abs(across) / 2);
  const on = (x: number, below = 0) => spelled({ x, y: level(x) + below });
  const line = `M${spelled(from)}L${on(from.x, Math.abs(turn))}Q${on(from.x)} ${
    on(from.x + turn)
  }L${on(end.x - turn)}Q${on(end.x)} ${spelled(end)}`;
  return { head, line };
}
