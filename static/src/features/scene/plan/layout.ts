/**
 * Where each layer lies. One unit is one pixel at the home view, so that gaps can be budgeted on
 * the screen and no plate hides another. x runs along the tokens, y up, and z towards the viewer.
 */

import { Box3, MathUtils, Vector3 } from "three";
import { HOME_VIEW } from "../../../selection/selection.ts";
import type { Kind, Layer } from "../../../model/layers.ts";

const { degToRad, lerp, smoothstep } = MathUtils;

export interface Size {
  width: number;
  height: number;
}

export interface Placed {
  layer: Layer;
  box: Box3;
  /** One box for each panel, with the depth that it has when fully apart. */
  plates: { box: Box3; openDepth: number }[];
  /** The height free for pins, threads or bars. */
  headroom: number;
}

export const levelOf = ({ box }: Placed) => (box.min.y + box.max.y) / 2;

export interface Layout {
  placed: Placed[];
  /** While one design turns into another: what is left of the plates that the new one lacks. */
  leaving: Box3[];
  pipeX: number;
  explode: number;
  /** From 0 to 1, as the plates swell into one block. */
  closed: number;
}

const [TURN, TILT] = [HOME_VIEW.turn, HOME_VIEW.tilt].map(degToRad);
/** Screen height, at the home view, of a unit of height, of depth and of length. */
export const RISE = {
  y: Math.cos(TILT),
  z: Math.sin(TILT) / Math.cos(TURN),
  x: Math.sin(TURN) * Math.sin(TILT),
};

/** Thickness is fixed, since faces carry text. Depth and headroom stretch with the stage. */
const BUILD: Record<Kind, { thickness: number; depth: number; headroom: number }> = {
  tokens: { thickness: 19, depth: 24, headroom: 0 },
  plate: { thickness: 4, depth: 46, headroom: 0 },
  norm: { thickness: 3.5, depth: 25, headroom: 0 },
  slab: { thickness: 7, depth: 44, headroom: 0 },
  heads: { thickness: 4, depth: 66, headroom: 0 },
  attention: { thickness: 19, depth: 76, headroom: 128 },
  source: { thickness: 19, depth: 66, headroom: 0 },
  pins: { thickness: 5, depth: 150, headroom: 6 },
  router: { thickness: 4, depth: 34, headroom: 0 },
  shelf: { thickness: 13, depth: 16, headroom: 24 },
  bars: { thickness: 19, depth: 26, headroom: 0 },
};

/** While attention is folded. */
const SPACIOUS: Partial<typeof BUILD> = {
  router: { thickness: 19, depth: 56, headroom: 84 },
  shelf: { thickness: 15, depth: 16, headroom: 176 },
};

/** Between two layers. A short stage takes from the plates' depth before it takes from this. */
const AIR = { least: 6.5, usual: 10 };
const SMALLEST: Size = { width: 560, height: 480 };
const PIPE_OFFSET = { alone: 68, beside: 52 };
/** In pixels: the room between two towers, and under the closed one for its name. */
const BETWEEN = 80;
const NAMED = 30;
/** The most blocks of a closed tower that get a leaf each. */
export const MOST_STOREYS = 6;
/** The corners that the title and the legends cover. */
export const TITLE: Size = { width: 134, height: 92 };
export const LEGENDS: Size = { width: 170, height: 66 };
/** From here on, the first bar stands clear of the buttons under the title. */
const BESIDE_TITLE = 146;
const CLOSED = { thickness: 21, depth: 200, length: 0.84 };

type Build = typeof BUILD[Kind];

/** On a short stage, attention's threads give up less of their room than the plates do. */
const favourIn = (room: number) => lerp(1.45, 1, smoothstep(room, 380, 600));

function buildOf(layer: Layer, above: Layer | undefined, favour: number): Build {
  const { aside, blocks, kind, printed } = layer;
  const build = layer.spacious
    ? SPACIOUS[kind]!
    : BUILD[printed && kind === "norm" ? "plate" : kind];
  if (aside && blocks) return { ...build, thickness: 4 * Math.min(blocks.count, MOST_STOREYS) };
  // Two towers are short of height, so their pins and their folded attention take less.
  const slight = kind === "pins" ? layer.slots > 1 || layer.stack : layer.folded;
  // Threads that stand back for a trace give it some of their room.
  const share = kind !== "attention" ? 1 : layer.dim ? 0.5 : favour * (layer.cross ? 1.3 : 1);
  // The encoder's output comes in under a folded cross-attention.
  const feed = above?.folded && above.cross ? 44 : 0;
  const headroom = build.headroom * share + feed + (layer.clearance ?? 0);
  return { ...build, depth: build.depth * (slight && !printed ? 0.6 : 1), headroom };
}

function platesOf(layer: Layer, box: Box3, openDepth: number, closed: number) {
  const length = box.max.x - box.min.x;
  const pitch = (length + 14 * (1 - closed)) / lerp(layer.slots, layer.panels.length, closed);
  return layer.panels.map(({ breadth }, slot) => {
    const share = lerp(0.3, 1, breadth);
    const half = box.max.z * lerp(share, 1, closed);
    const from = box.min.x + slot * pitch;
    const plate = new Box3(
      new Vector3(from, box.min.y, -half),
      new Vector3(from + pitch - 14 * (1 - closed), box.max.y, half),
    );
    return { box: plate, openDepth: openDepth * share };
  });
}

/** Where a tower stands, in pixels from the left of the stage. */
interface Plot {
  from: number;
  to: number;
}

/** The encoder is on the left. A tower of printed numbers takes the room that words would. */
function plotsFor(layers: Layer[], width: number, shrunk: number): { own: Plot; other?: Plot } {
  const roomy = smoothstep(width, 600, 740);
  const [from, to] = [BESIDE_TITLE * shrunk, width - lerp(42, 54, roomy)];
  const beside = layers.find(({ aside }) => aside);
  if (!beside) return { own: { from, to } };
  if (!beside.onSource) {
    const edge = width - 36 - width * 0.2;
    return { own: { from: 116, to: edge - 44 }, other: { from: edge, to: width - 36 } };
  }
  const edge = 26 + (width - 62 - BETWEEN) * (beside.printed ? 0.25 : 0.58);
  return { own: { from: edge + BETWEEN, to: width - 38 }, other: { from: 26, to: edge } };
}

/** A tower from y = 0 up. Fully apart, its left end takes `room` pixels. */
function stacked(layers: Layer[], left: number, length: number, room: number, explode: number) {
  const closed = closedness(explode);
  const right = left + length * lerp(1, CLOSED.length, closed);
  const builds = layers.map((layer, index) => buildOf(layer, layers[index + 1], favourIn(room)));
  const total = (of: (build: Build) => number) => builds.reduce((sum, build) => sum + of(build), 0);
  const free = room - total((build) => build.thickness * RISE.y);
  const [wanted, gaps] = [total((one) => one.depth * RISE.z + one.headroom), builds.length - 1];
  const air = Math.max(AIR.usual * free / (wanted + AIR.usual * gaps), AIR.least);
  const stretch = Math.max((free - air * gaps) / wanted, 0.2);
  // A short tower spreads out, where a deeper one would hide its own words.
  const deepen = layers[0].aside ? Math.min(stretch, 0.9) : stretch;

  // Pins and threads get their room early, so that they can be read half-way.
  const lifted = stretch * Math.sqrt(explode) * (1 - closed);
  let y = 0;
  return builds.map((build, index): Placed => {
    const [layer, below] = [layers[index], builds[index - 1]];
    if (below) {
      const gap = (below.depth + build.depth) / 2 * RISE.z * stretch + air;
      y += (gap * explode + below.headroom * lifted) / RISE.y;
    }
    const half = lerp(build.depth, CLOSED.depth / (layer.stack ? 2 : 1), closed) * deepen / 2;
    const thickness = lerp(build.thickness, Math.max(build.thickness, CLOSED.thickness), closed);
    const box = new Box3(new Vector3(left, y, -half), new Vector3(right, y += thickness, half));
    const plates = platesOf(layer, box, build.depth * deepen, closed);
    return { layer, box, plates, headroom: build.headroom * lifted };
  });
}

function raise(tower: Placed[], by: number): void {
  for (const { box } of tower.flatMap((placed) => [placed, ...placed.plates])) {
    box.translate(new Vector3(0, by, 0));
  }
}

const closedness = (explode: number) => 1 - smoothstep(explode, 0, 0.4);

export function layOut(layers: Layer[], viewport: Size, explode: number): Layout {
  const [own, aside] = [false, true].map((side) => layers.filter((one) => !!one.aside === side));
  // A small stage shrinks the drawing, which then has more of the other side to spread over.
  const short = Math.max(SMALLEST.height / viewport.height, 1);
  const width = Math.max(viewport.width * short, SMALLEST.width);
  const height = Math.max(viewport.height * Math.sqrt(width / viewport.width), SMALLEST.height);
  const plots = plotsFor(layers, width, short);
  const along = (pixels: number) => (pixels - width / 2) / Math.cos(TURN);
  const length = Math.min(
    along(plots.own.to) - along(plots.own.from),
    Math.max(height, 500 * short) * 1.05,
  );
  const middle = along((plots.own.from + plots.own.to) / 2);
  const left = middle - length / 2;

  // The tokens slope up, away from the legends.
  const climb = (along(width - LEGENDS.width * short) - left) * RISE.x;
  // An opened encoder's pipe ends under the title, where a decoder's stops short of it.
  const margin = {
    top: own[0].onSource ? 62 * short : 30,
    bottom: Math.max(16, LEGENDS.height * short + 4 - climb),
  };
  const room = height - margin.top - margin.bottom - length * RISE.x;
  const tower = stacked(own, left, length, room, explode);
  const drop = tower.at(-1)!.box.max.y / 2 +
    ((margin.top - margin.bottom) / 2 + middle * RISE.x) / RISE.y;
  raise(tower, -drop);

  if (plots.other) {
    const [from, to] = [along(plots.other.from), along(plots.other.to)];
    // Its foot is level on the screen with the opened tower's, but for the room that its name takes.
    const clear = from > left
      ? LEGENDS.height + NAMED + 12 - margin.bottom
      : Math.max(NAMED + 18 - margin.bottom - (to - from) / 2 * RISE.x, -8);
    const lift = clear + (left - from) * RISE.x;
    // The source's posts stand a little above the target's, so that threads pass between the plates.
    const deck = stacked(own, left, length, room, 1).find(({ layer }) =>
      layer.kind === "attention"
    )!;
    const tall = aside.at(-1)!.kind === "source"
      ? Math.max(deck.box.max.y * RISE.y - lift + deck.headroom * 0.5, 166)
      : Math.min(room * 0.4, 200);
    const other = stacked(aside, from, to - from, tall, explode);
    raise(other, lift / RISE.y - drop);
    tower.push(...other);
  }
  const closed = closedness(explode);
  const pipeX = left - PIPE_OFFSET[plots.other ? "beside" : "alone"] - 20 * closed;
  const placed = layers.map((layer) => tower.find((one) => one.layer === layer)!);
  return { placed, leaving: [], pipeX, explode, closed };
}
