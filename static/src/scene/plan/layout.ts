/**
 * Where each layer lies. One unit is one pixel at the home view, so that gaps can be budgeted on
 * the screen and no plate hides another. x runs along the tokens, y up, and z towards the viewer.
 */

import { Box3, MathUtils, Vector3 } from "three";
import { HOME_VIEW } from "../../state/selection.ts";
import type { Kind, Layer } from "./layers.ts";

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
  pins: { thickness: 5, depth: 150, headroom: 6 },
  bars: { thickness: 19, depth: 26, headroom: 0 },
};

const AIR = 10;
const SMALLEST: Size = { width: 560, height: 520 };
const PIPE_OFFSET = 68;
/** The corners that the title and the legends cover. */
export const TITLE: Size = { width: 150, height: 92 };
export const LEGENDS: Size = { width: 356, height: 60 };
const CLOSED = { thickness: 21, depth: 200, length: 0.84 };

function buildOf(layer: Layer) {
  const build = BUILD[layer.kind];
  const banks = layer.kind === "pins" && layer.slots > 1;
  // Threads that stand back for a trace give it some of their room.
  const headroom = build.headroom * (layer.dim ? 0.5 : 1) + (layer.clearance ?? 0);
  return { ...build, depth: build.depth * (banks ? 0.6 : 1), headroom };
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

function marginsFor(width: number) {
  const roomy = smoothstep(width, 600, 740);
  const [left, right] = [lerp(134, 148, roomy), lerp(42, 54, roomy)];
  // The tokens slope up, away from the legends.
  const climb = (width - LEGENDS.width - left) * RISE.x / Math.cos(TURN);
  return { left, right, top: 34, bottom: Math.max(20, LEGENDS.height + 2 - climb) };
}

export function layOut(layers: Layer[], viewport: Size, explode: number): Layout {
  const width = Math.max(viewport.width, SMALLEST.width);
  // A narrow stage shrinks the drawing, which then has more height to spread over.
  const height = Math.max(viewport.height * Math.sqrt(width / viewport.width), SMALLEST.height);
  const margin = marginsFor(width);
  const length = Math.min((width - margin.left - margin.right) / Math.cos(TURN), height * 1.05);
  const middle = (margin.left - margin.right) / 2 / Math.cos(TURN);
  const closed = 1 - smoothstep(explode, 0, 0.4);
  const left = middle - length / 2;
  const right = left + length * lerp(1, CLOSED.length, closed);

  const builds = layers.map(buildOf);
  const total = (of: (build: typeof builds[0]) => number) =>
    builds.reduce((sum, build) => sum + of(build), 0);
  const room = height - margin.top - margin.bottom - length * RISE.x;
  const stretch = (room - total((build) => build.thickness * RISE.y)) /
    (total((build) => build.depth * RISE.z + build.headroom + AIR) - AIR);

  // Pins and threads get their room early, so that they can be read half-way.
  const lifted = stretch * Math.sqrt(explode) * (1 - closed);
  let y = 0;
  const boxes = builds.map((build, index) => {
    const below = builds[index - 1];
    if (below) {
      const gap = (below.depth + build.depth) / 2 * RISE.z + AIR;
      y += (gap * stretch * explode + below.headroom * lifted) / RISE.y;
    }
    const half = lerp(build.depth, CLOSED.depth, closed) * stretch / 2;
    const thickness = lerp(build.thickness, CLOSED.thickness, closed);
    return new Box3(new Vector3(left, y, -half), new Vector3(right, y += thickness, half));
  });

  const drop = y / 2 + ((margin.top - margin.bottom) / 2 + middle * RISE.x) / RISE.y;
  const placed = layers.map((layer, index) => {
    const box = boxes[index].translate(new Vector3(0, -drop, 0));
    const { depth, headroom } = builds[index];
    const plates = platesOf(layer, box, depth * stretch, closed);
    return { layer, box, plates, headroom: headroom * lifted };
  });
  return { placed, leaving: [], pipeX: left - PIPE_OFFSET - 20 * closed, explode, closed };
}
