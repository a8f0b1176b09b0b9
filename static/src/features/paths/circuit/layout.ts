/** A row for each block and a column for each head, so that a node's place says which it is. */

import { sum, upTo } from "../../../basics/arrays.ts";
import type { Edge, Node } from "../../../selection/circuits/finding.ts";
import { LETTERS, nameOf } from "./words.ts";

export interface Spot {
  name: string;
  label: string;
  node: Node;
  x: number;
  y: number;
  width: number;
  /** It is a key or a value that several heads share, and lies under them. */
  shared: boolean;
  /** Where edges arrive at a head, by letter. */
  ports: Map<string, { x: number; y: number; width: number; share: number }>;
  /** That of its strongest edge. */
  share: number;
}

export interface Line {
  edge: Edge;
  /** The names of its spots. */
  ends: string[];
  path: string;
  /** Of the strongest score. */
  share: number;
}

export interface Layout {
  width: number;
  height: number;
  rows: { y: number; busy: boolean }[];
  /** The middle of each head's column. */
  columns: number[];
  spots: Spot[];
  /** The strongest is last, to lie on top. */
  lines: Line[];
}

export const PILL = 20;
export const TOP = 104;
const [FOOT, LEFT, RIGHT, MLP_COLUMN] = [22, 26, 14, 66];
/** A column that is not `named` has room only for its head's number. */
const COLUMN = { least: 23, named: 42, roomy: 54 };
/** The least height under a row, by what it has. */
const ROW = { idle: 7, mlp: 23, heads: 36, shared: 52 };
const MLP_LIFT = 16;
const [BOWS, SAMPLES] = [[0, -20, 20, -40, 40, -60, 60], 32];
/** Weaker edges than so many take the plain way. */
const ROUTED = 70;
const PORTS: Record<string, number> = { Q: -1, K: 0, V: 1 };
const PORT_WIDTH = 11;

const clamp = (value: number, least: number, most: number) =>
  Math.max(least, Math.min(value, most));

/** How many of some points along a cubic curve lie on these spots. */
function hits(xs: number[], ys: number[], spots: Spot[]): number {
  return sum(
    upTo(SAMPLES).map((step) => {
      const [t, u] = [step / SAMPLES, 1 - step / SAMPLES];
      const [x, y] = [xs, ys].map(([a, b, c, d]) =>
        u ** 3 * a + 3 * u * t * (u * b + t * c) + t ** 3 * d
      );
      return +spots.some((own) =>
        Math.abs(own.x - x) < own.width / 2 + 5 && Math.abs(own.y + 4 - y) < PILL
      );
    }),
  );
}

/** It bows as little as takes it round the spots that are `inTheWay`. */
function pathOf(from: Spot, to: Spot, letter: string | undefined, inTheWay: Spot[]): string {
  const port = letter && to.ports.get(letter)!;
  // The ends of the model are wide, so that their edges fan out.
  const towards = (own: Spot, other: Spot) =>
    own.node.block == null ? clamp((other.x - own.x) / 8, 8 - own.width / 2, own.width / 2 - 8) : 0;
  const [x0, y0] = [from.x + towards(from, to), from.y - PILL / 2];
  if (to.node.kind === "mlp" && from.node.kind === "head") {
    const x1 = to.x - to.width / 2;
    return `M${x0} ${y0}C${x0} ${to.y} ${(x0 + x1) / 2} ${to.y} ${x1} ${to.y}`;
  }
  const [x1, y1] = port ? [port.x, port.y + 6] : [to.x + towards(to, from), to.y + PILL / 2];
  const rise = Math.max((y0 - y1) * 0.45, 14);
  const [ys, bowed] = [[y0, y0 - rise, y1 + rise, y1], (by: number) => [x0, x0 + by, x1 + by, x1]];
  const counts = BOWS.map((by) => inTheWay.length && hits(bowed(by), ys, inTheWay));
  const xs = bowed(BOWS[counts.indexOf(Math.min(...counts))]);
  const [start, ...rest] = xs.map((x, at) => `${x.toFixed(1)} ${ys[at].toFixed(1)}`);
  return `M${start}C${rest.join(" ")}`;
}

export function layOut(
  edges: Edge[],
  sizes: { blocks: number; heads: number },
  room: { width: number; height: number },
): Layout {
  const nodes = edges.flatMap(({ sender, receiver }) => [sender, receiver]);
  const margins = LEFT + RIGHT + MLP_COLUMN;
  const used = new Set(nodes.flatMap(({ heads = [] }) => heads));
  const roomy = sizes.heads * COLUMN.roomy + margins <= room.width;
  const heads = upTo(sizes.heads).filter((head) => roomy || used.has(head));
  const column = Math.max(COLUMN.least, (room.width - margins) / Math.max(heads.length, 1));
  const columns = heads.map((_, at) => LEFT + column * (at + 0.5));
  const width = Math.max(room.width, Math.round(margins + column * heads.length));

  const least = upTo(sizes.blocks).map((block) => {
    const own = nodes.filter((node) => node.block === block);
    const widest = Math.max(-1, ...own.map(({ heads = [] }) => heads.length));
    return [ROW.idle, ROW.mlp, ROW.heads][widest + 1] ?? ROW.shared;
  });
  const total = sum(least) + ROW.mlp + 12;
  const stretch = Math.max(1, (room.height - TOP - FOOT) / total);
  const height = Math.round(TOP + FOOT + stretch * total);
  const rows = least.map((own, block) => ({
    y: height - FOOT - stretch * (12 + sum(least.slice(0, block + 1))),
    busy: own > ROW.idle,
  }));

  function spotOf(node: Node): Spot {
    const { block, heads: own = [] } = node;
    const name = nameOf(node);
    const label = own.length === 1 && column < COLUMN.named ? `${own[0]}` : name;
    const spot = { name, label, node, shared: own.length > 1, ports: new Map(), share: 0 };
    if (block == null) {
      const y = node.kind === "logits" ? TOP - 12 : height - FOOT;
      return { ...spot, x: Math.min(width, room.width) / 2, y, width: 104 };
    }
    const { y } = rows[block];
    if (!own.length) {
      return { ...spot, x: width - RIGHT - MLP_COLUMN / 2, y: y - MLP_LIFT, width: 54 };
    }
    const [left, right] = [own[0], own.at(-1)!].map((head) => columns[heads.indexOf(head)]);
    return spot.shared
      ? { ...spot, x: (left + right) / 2, y: y + 24, width: right - left + 30 }
      : { ...spot, x: left, y, width: Math.min(44, column - 3) };
  }

  const spots = new Map(nodes.map((node) => [nameOf(node), spotOf(node)]));
  const most = Math.abs(edges[0]?.score ?? 0) || 1;
  const lines = edges.toReversed().map((edge, at) => {
    const ends = [edge.sender, edge.receiver].map(nameOf);
    const [from, to] = ends.map((name) => spots.get(name)!);
    const [letter, share] = [LETTERS[edge.receiver.kind], Math.abs(edge.score) / most];
    from.share = to.share = share;
    if (letter) {
      const [x, y] = to.shared ? [2 * PORTS[letter] - PORTS.V, 7] : [PORTS[letter], PILL / 2 + 6];
      const width = Math.min(PORT_WIDTH, column / 3);
      to.ports.set(letter, { x: to.x + x * width, y: to.y + y, width, share });
    }
    const between = ({ y }: Spot) => to.y < y && y < from.y;
    const inTheWay = edges.length - at <= ROUTED ? [...spots.values()].filter(between) : [];
    return { edge, ends, path: pathOf(from, to, letter, inTheWay), share };
  });
  const inOrder = [...spots.values()].sort((a, b) => a.y - b.y || a.x - b.x);
  return { width, height, rows, columns, spots: inOrder, lines };
}
