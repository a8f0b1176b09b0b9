/**
 * A mixture's experts, in a row. A token's threads fan out from the router to the chosen ones, which
 * stand up, and join again over them. The flat view draws these same shapes, from the front.
 */

import { Box3, CubicBezierCurve3, MathUtils, type Vector3 } from "three";
import { sum, upTo } from "../../../basics/arrays.ts";
import { counted } from "../../../basics/numbers.ts";
import { type Layer, sampleOfExperts } from "../../../model/layers.ts";
import { emsOf } from "../../../widgets/diagram/fit.ts";
import { type Layout, RISE } from "../plan/layout.ts";
import { spread } from "../plan/spread.ts";
import { gridFor } from "./cells.ts";
import { unit } from "./figures.ts";
import {
  expertLive,
  expertTitle,
  figureOf,
  fullVisit,
  isBanned,
  routedToken,
  type Visit,
  visitLive,
  visitsOf,
  visitWidth,
} from "./routing.ts";
import {
  combine,
  type Drawing,
  type Label,
  onFront,
  type Paint,
  type Patch,
  point,
  RIM,
  type Stroke,
} from "./shapes.ts";
import { columnOf, type Options, type Recording, type Route, type Subject } from "./subject.ts";
import { inDashes } from "./threads.ts";
import { middleOf } from "./tokens.ts";

/** An expert this wide has room for its number. */
const NUMBERED = 13;
/** Under this width the numbers would run together, so only every fourth idle expert has one. */
const CROWDED = 20;
/** The type of the words on threads, the way to them, and the line that they take. */
const TAG = { size: 11, stem: 12, height: 15 };
/** The radius of the sign where the threads join. */
export const JOIN = 8;
const FOLLOWED: Paint = ["selection", "brass", 0.55];

interface Tag {
  x: number;
  text: string;
}

/** The room that the shelf has. */
export interface Stand {
  layer: Layer;
  /** The row of idle experts. */
  box: Box3;
  /** How much higher a chosen one stands. */
  rise: number;
  /** It has no room for threads, so only the experts are drawn. */
  bare?: boolean;
  /** Where the threads leave the router, and where they join. */
  from: Vector3;
  to: Vector3;
}

/** A column's, or the middle of the plates. */
export function spanFor(recording: Recording | null, token?: number) {
  return recording && columnOf(recording, token) || { from: 0, to: 1 };
}

function boxOf(stand: Stand, expert: number, count: number, rise = 0): Box3 {
  const [{ box }, pitch] = [stand, pitchOf(stand, count)];
  const [left, seam] = [box.min.x + expert * pitch, MathUtils.clamp(pitch * 0.07, 0.5, 4)];
  return new Box3(
    point(left + seam, box.min.y, box.min.z),
    point(left + pitch - seam, box.max.y + rise, box.max.z),
  );
}

const middle = ({ min, max }: Box3) => (min.x + max.x) / 2;
const pitchOf = ({ box }: Stand, count: number) => (box.max.x - box.min.x) / count;
const isNumbered = (stand: Stand, count: number) => pitchOf(stand, count) >= NUMBERED;
const isTick = (stand: Stand, count: number, expert: number) =>
  expert % 4 === 0 || pitchOf(stand, count) >= CROWDED;

/** It leaves and arrives upright. At the `hub`, the threads part at once. */
function thread(hub: Vector3, end: Vector3): Vector3[] {
  const climb = end.y - hub.y;
  const [near, far] = [point((end.x - hub.x) * 0.08, climb * 0.6), point(0, -climb * 0.72)];
  return new CubicBezierCurve3(hub, near.add(hub), far.add(end), end).getPoints(28);
}

const footOf = (box: Box3) => point(middle(box), box.min.y, box.max.z - 1);
const crownOf = (box: Box3) => point(middle(box), box.max.y);

const joint = ({ from, to }: Stand, paint: Paint): Partial<Drawing> => ({
  balls: [{ centre: from, radius: 5.5, paint }],
  marks: [{ at: to, sign: "join" }],
});

function numberOn(box: Box3, stand: Stand, expert: number, style: string): Label {
  const foot = box.clone();
  foot.max.y = stand.box.max.y;
  return { ...onFront(foot, `${expert}`, style), size: 10, room: undefined };
}

/** Which ones work depends on the token, so a blueprint's threads are dashed and spaced evenly. */
function drawPlan(stand: Stand, { model: { sizes } }: Subject): Drawing {
  const { expert: count, choice } = sizes;
  const sample = sampleOfExperts(sizes);
  const experts = upTo(count).map((expert): Partial<Drawing> => {
    const box = boxOf(stand, expert, count, stand.rise * 0.5);
    const tip = {
      title: `Expert ${expert}`,
      note: `A token goes to any ${choice} of the ${count}`,
    };
    const paths = sample.includes(expert) && !stand.bare
      ? [thread(stand.from, footOf(box)), thread(stand.to, crownOf(box))]
      : [];
    return {
      solids: [{
        box,
        radius: 1.5,
        finish: "line",
        choice: { part: stand.layer.panels[0].part.short },
        tip,
      }],
      strokes: paths.map((path) => (
        { points: inDashes(path), width: 1.1, broken: true, paint: "text-3" }
      )),
      labels: isNumbered(stand, count) && isTick(stand, count, expert)
        ? [numberOn(box, stand, expert, "expert")]
        : [],
    };
  });
  return combine([...experts, stand.bare ? {} : joint(stand, "metal")]);
}

/** A chosen expert's units, on its front. */
function unitsOn(box: Box3, stand: Stand, { expert, slot }: Visit, recording: Recording): Patch[] {
  const [{ part }] = stand.layer.panels;
  const rows = recording.rows.get(part.name);
  const edge = Math.min(2, (box.max.x - box.min.x) * 0.1);
  const size: [number, number] = [box.max.x - box.min.x - 2 * edge, stand.rise - 2];
  if (!rows || size[1] < 4) return [];
  const shape = [part.shape.at(-1)!];
  const [values, own, before, gradient] = [rows.values, rows.own, rows.before, rows.gradient]
    .map((all) => all?.subarray(slot! * shape[0], (slot! + 1) * shape[0]));
  return [{
    ...rows,
    ...{ values: values!, own, before, gradient, shape, size, slot: slot! },
    origin: point(box.min.x + edge, box.max.y - 2, box.max.z + 0.06),
    across: point(size[0], 0),
    down: point(0, -size[1]),
    grid: gridFor(shape, size, 2.2),
    dim: stand.layer.dim,
    tensor: part.name,
    part: part.short,
    role: part.role,
    choice: { part: recording.routing!.router.short, expert },
    position: recording.position,
    title: `${expertTitle(recording, recording.position, expert)} · unit`,
  }];
}

function drawExperts(stand: Stand, recording: Recording, token: number, options: Options) {
  const route = recording.routing!.routes.get(token)!;
  const [visits, count] = [visitsOf(route), route.scores.length];
  return combine(
    upTo(count).map((expert): Partial<Drawing> => {
      const visit = visits.find((one) => one.expert === expert);
      const working = !!visit && visit.slot !== null;
      const selected = expert === options.expert;
      const box = boxOf(stand, expert, count, working ? stand.rise : 0);
      // An expert that did no work in the baseline has no change to show.
      const newcomer = working && !!route.before && visit.before === undefined;
      const patches = working && !newcomer && token === recording.position
        ? unitsOn(box, stand, visit, recording)
        : [];
      const lit = working && !route.before && !stand.layer.dim;
      const style = lit || newcomer
        ? "on-brass"
        : selected
        ? "chosen"
        : working
        ? "strong"
        : "idle";
      return {
        solids: [{
          box,
          radius: 1.5,
          finish: lit ? "brass" : working ? "plate" : "ghost",
          paint: newcomer ? ["positive", "glint", 0.2] : undefined,
          selected,
          ...expertLive(recording, token, expert),
        }],
        tints: patches.map(({ origin, across, down }) => (
          { origin: origin.clone().add(point(0, 0, -0.03)), across, down, paint: "tray" }
        )),
        patches,
        labels: isNumbered(stand, count) && (style !== "idle" || isTick(stand, count, expert))
          ? [numberOn(box, stand, expert, `expert ${style}`)]
          : [],
        marks: isBanned(route, expert)
          ? [{
            at: point(middle(box), box.max.y + 7, box.max.z),
            sign: "cut",
            ...expertLive(recording, token, expert),
          }]
          : [],
      };
    }),
  );
}

/** Where each text stands, apart from its neighbours. None, if the row is too short for them. */
function tagsOver({ box: { min, max } }: Stand, boxes: Box3[], texts: string[]) {
  const widths = texts.map((text) => text ? emsOf(text) * TAG.size * 1.1 + 6 : 0);
  if (sum(widths) > max.x - min.x + 2 * RIM) return [];
  const wishes = boxes.map((box, at) => ({
    top: middle(box) - widths[at] / 2,
    height: widths[at],
  }));
  return spread(wishes, min.x - RIM, max.x + RIM)
    .map((left, at) => texts[at] ? { x: left + widths[at] / 2, text: texts[at] } : undefined);
}

/** A thread between a hub and an expert. It breaks off for its tag, which starts at `level`. */
function through(hub: Vector3, end: Vector3, level: number, style: string, tag?: Tag) {
  if (!tag) return { paths: [thread(hub, end)], labels: [] };
  const step = Math.sign(hub.y - level) * TAG.height;
  const [near, at, far] = [0, 0.5, 1].map((share) => point(tag.x, level + share * step, end.z));
  const label: Label = { at, text: tag.text, style, size: TAG.size, lie: "face" };
  return { paths: [thread(near, end), thread(hub, far)], labels: [label] };
}

function paintOf({ size }: Visit, { before }: Route, selected: boolean, dim = false): Paint {
  const ink = !before ? "selection" : size > 0 ? "positive" : size ? "negative" : "text-3";
  if (dim) return [ink, "stage", 0.8];
  return before ? ink : selected ? "text" : FOLLOWED;
}

function drawFan(stand: Stand, recording: Recording, token: number, options: Options): Drawing {
  const { box: row, rise, from, to, layer } = stand;
  const route = recording.routing!.routes.get(token)!;
  const [visits, count, full] = [visitsOf(route), route.scores.length, fullVisit(route)];
  const shares = visits.map(({ size }) => unit(Math.abs(size) / full));
  const boxes = visits.map(({ expert, slot }) =>
    boxOf(stand, expert, count, slot === null ? 0 : rise)
  );
  const [over, under] = [row.max.y + rise + TAG.stem + row.max.z * RISE.z, row.min.y - TAG.stem];
  const tagged = (room: number, text: (visit: Visit) => string) => {
    // A weight that hardly changed goes without.
    const texts = visits.map((visit, at) => route.before && shares[at] < 0.1 ? "" : text(visit));
    return layer.spacious && !layer.dim && room > TAG.height + 8
      ? tagsOver(stand, boxes, texts)
      : [];
  };
  const figures = tagged(to.y - over, (visit) => figureOf(visit, route));
  // Experts too narrow for their numbers have those on their threads.
  const numbers = isNumbered(stand, count)
    ? []
    : tagged(under - from.y, ({ expert }) => `${expert}`);

  const pieces = visits.map((visit, at): Partial<Drawing> => {
    const ways = [
      through(from, footOf(boxes[at]), under, "expert haloed", numbers[at]),
      through(to, crownOf(boxes[at]), over, "weight haloed strong", figures[at]),
    ];
    const broken = visit.slot === null;
    const strokes = ways.flatMap(({ paths }) => paths).map((points): Stroke => ({
      points: broken ? inDashes(points) : points,
      broken,
      width: visitWidth(shares[at]) * (layer.spacious && !layer.dim ? 1 : 0.4),
      cased: !layer.dim,
      paint: paintOf(visit, route, visit.expert === options.expert, layer.dim),
      ...visitLive(recording, token, visit),
    }));
    return { strokes, labels: ways.flatMap(({ labels }) => labels) };
  });
  return combine([...pieces, joint(stand, FOLLOWED)]);
}

/** `token` is the one whose route is drawn. */
export function drawStand(stand: Stand, subject: Subject, token: number, options: Options) {
  const { recording } = subject;
  if (!recording) return drawPlan(stand, subject);
  if (!recording.routing) {
    const count = subject.model.sizes.expert;
    const idle = upTo(count).map((expert) => boxOf(stand, expert, count));
    return combine([{ solids: idle.map((box) => ({ box, radius: 1.5, finish: "ghost" })) }]);
  }
  const drawn = stand.bare ? [drawExperts] : [drawExperts, drawFan];
  return combine(drawn.map((draw) => draw(stand, recording, token, options)));
}

/** In the 3D view, between the router's plate and that of the sum. */
export function drawShelf(subject: Subject, layout: Layout, options: Options, hovered?: number) {
  const level = layout.placed.findIndex(({ layer }) => layer.kind === "shelf");
  if (level < 0 || layout.closed > 0.5) return combine([]);
  const [router, { layer, box, headroom }, total] = layout.placed.slice(level - 1);
  const { recording } = subject;
  const token = recording ? routedToken(recording, hovered) : 0;
  const [from, under] = [router, total].map((placed) =>
    middleOf(placed, spanFor(recording, token))
  );
  // The sum's plate would hide what lies just under it.
  const to = point(under.x, total.box.min.y - (total.box.max.z * RISE.z + JOIN + 2) / RISE.y);
  const bare = !layer.spacious;
  const rise = Math.min(headroom * (bare ? 0.7 : 0.3), 48);
  const stand = { layer, box, rise, bare, from: from.add(point(0, 5)), to };
  if (bare) return drawStand(stand, subject, token, options);
  const stem = { points: [to, under], radius: 1.8, paint: recording ? "brass" : "metal" };
  const scores = `a score for each of ${counted(subject.model.sizes.expert, "expert")}`;
  const labels = recording ? [] : [onFront(router.box, scores, "caption")];
  return combine([drawStand(stand, subject, token, options), { rods: [stem], labels }]);
}
