/** What lies under the pointer, and what hides what. */

import { Line3, Ray, Vector3 } from "three";
import { unravel } from "../../../basics/arrays.ts";
import { subscripted } from "../../../model/cells.ts";
import { type Camera, type Point, project, rayThrough } from "../plan/camera.ts";
import { type Cell, cellUnder, isWhole, pinsOf, shownGrid, valueAt } from "./cells.ts";
import { type Drawing, type Interactive, type Patch, point } from "./shapes.ts";
import { slopeTitle } from "./slope.ts";

/** How far, in pixels, the pointer may miss a thread or a post. */
const SLACK = 3;

export interface Hit extends Interactive {
  at: Vector3;
  patch?: Patch;
  cell?: Cell;
}

export function valueHit(patch: Patch, index: number, at: Vector3, notes: (string | false)[]): Hit {
  const value = valueAt(patch, index);
  const { tensor: name, position, query, part, slope, choice = { part } } = patch;
  const within = [patch.slot ?? [], unravel(index, patch.shape)].flat();
  const cell = {
    name,
    index: query === undefined ? [position, ...within] : [...within, query, position],
  };
  const clipped = Number.isFinite(value) && Math.abs(value - patch.centre) > patch.range &&
    "Colour clipped";
  const scored = patch.role === "router";
  const tip = {
    title: scored ? `${patch.title} · expert ${index}` : patch.title,
    reading: {
      index: subscripted(cell),
      value: patch.own?.[index] ?? value,
      before: patch.before?.[index],
    },
    slope: slope && {
      title: slopeTitle(slope),
      drawn: value,
      gradient: slope.quantity === "product" ? patch.gradient![index] : undefined,
    },
    note: [...notes, clipped].filter(Boolean).join(". "),
  };
  return { at, patch, tip, choice: { ...choice, ...scored && { expert: index }, cell } };
}

export const sampleOf = ({ own, before }: Patch) =>
  own ? `The greatest ${before ? "change " : ""}here` : "A sample";

function patchHits(patch: Patch, camera: Camera, ray: Ray): Hit[] {
  const hits = pinsOf(patch, camera).flatMap(({ index, box }) => {
    const at = ray.intersectBox(box, new Vector3());
    const clipped = Math.abs(patch.values[index]) > patch.pins!.full && "Height clipped";
    return at ? valueHit(patch, index, at, [clipped]) : [];
  });
  const shown = shownGrid(patch, camera.view.zoom);
  const under = cellUnder(patch, shown, ray);
  if (!under) return hits;
  const sampled = !isWhole(patch, shown) && `${sampleOf(patch)}: double-click for every value`;
  return [...hits, { ...valueHit(patch, under.cell.index, under.at, [sampled]), cell: under.cell }];
}

/** The thread whose edge is nearest to the pointer, of those that no plate hides there. */
function strokeHit(drawing: Drawing, camera: Camera, pointer: Point): Hit | null {
  const flat = ({ x, y }: Point) => point(x, y);
  const here = flat(pointer);
  let best: { miss: number; hit: Hit } | null = null;
  for (const { points, width, choice, tip } of drawing.strokes.filter(({ tip }) => tip)) {
    const path = points.map((vertex) => flat(project(camera, vertex)));
    for (let step = 1; step < path.length; step++) {
      const segment = new Line3(path[step - 1], path[step]);
      const along = segment.closestPointToPointParameter(here, true);
      const miss = segment.at(along, new Vector3()).distanceTo(here) - width / 2;
      if (!(miss < (best?.miss ?? SLACK))) continue;
      const at = points[step - 1].clone().lerp(points[step], along);
      if (!isHidden(drawing, camera, at)) best = { miss, hit: { at, choice, tip } };
    }
  }
  return best?.hit ?? null;
}

export function pick(drawing: Drawing, camera: Camera, pointer: Point): Hit | null {
  const ray = rayThrough(camera, pointer);
  const mark = drawing.marks.find(({ at, tip }) =>
    tip && ray.distanceToPoint(at) * camera.scale <= 2 * SLACK && !isHidden(drawing, camera, at)
  );
  if (mark) return mark;
  // Threads crowd together at a post, so the post goes first.
  const ball = drawing.balls.find(({ centre, radius }) =>
    ray.distanceToPoint(centre) <= radius + SLACK / camera.scale &&
    !isHidden(drawing, camera, centre)
  );
  if (ball) return { at: ball.centre, choice: ball.choice, tip: ball.tip };
  const surfaces = [
    ...drawing.patches.flatMap((patch) => patchHits(patch, camera, ray)),
    ...drawing.solids.flatMap(({ box, choice, tip }) => {
      const at = ray.intersectBox(box, new Vector3());
      return at ? { at, choice, tip } : [];
    }),
    ...drawing.rods.filter(({ choice }) => choice).flatMap(({ points, radius, choice, tip }) => {
      const at = new Vector3();
      const miss = ray.distanceSqToSegment(points[0], points.at(-1)!, undefined, at);
      return miss <= radius ** 2 ? { at, choice, tip } : [];
    }),
  ];
  const [nearest] = surfaces.sort((a, b) => b.at.dot(camera.toward) - a.at.dot(camera.toward));
  return strokeHit(drawing, camera, pointer) ?? nearest ?? null;
}

export function isHidden({ solids }: Drawing, camera: Camera, at: Vector3): boolean {
  const ray = new Ray(at.clone().addScaledVector(camera.toward, 0.5), camera.toward);
  return solids.some(({ box }) => ray.intersectsBox(box));
}
