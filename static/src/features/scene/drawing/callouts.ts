/** Where each callout stands beside the camera's picture. */

import { MathUtils } from "three";
import { sum } from "../../../basics/arrays.ts";
import { formatCompact, formatCount } from "../../../basics/numbers.ts";
import { type Camera, inView, type Point, project, slopeOf } from "../plan/camera.ts";
import type { Layout, Placed } from "../plan/layout.ts";
import { type Layer, opens } from "../../../model/layers.ts";
import { spread } from "../plan/spread.ts";
import { type Caption, captionOf, parametersText, subtotalOf } from "./captions.ts";
import { point, RIM } from "./shapes.ts";
import type { Options, Subject } from "./subject.ts";

export const LINE = 15;
export const HEADING = 21;
/** The column's own heading, and the legend under it. */
const INSET = { top: 34, bottom: 57 };
/** How far short of the callouts a leader's dot stays, when the plate runs out of view. */
const LEADER = 40;
const SPACE = { least: 7, calm: 9, most: 12 };
/** The callouts that a short stage goes without, in turn. The first layers name themselves. */
const LESSER = [
  ({ kind }: Layer) => kind === "slab" || kind === "tokens",
  ({ kind, inBlock }: Layer) => kind === "norm" && !inBlock,
  ({ kind }: Layer) => kind === "norm",
  ({ kind, inBlock }: Layer) => kind !== "bars" && !inBlock,
];

export interface Callout extends Caption {
  /** A subtotal, over the first callout of its group. */
  heading?: { title: string; parameters: string };
  /** Where its leader starts, and where that leaves the layer. */
  dot: Point;
  anchor: Point;
  top: number;
  height: number;
}

/** The layer's right end, or else where it leaves the view. `null` if it is out of view. */
function anchorOf({ layer, box, plates }: Placed, camera: Camera, closed: number) {
  const { max } = box;
  const y = MathUtils.lerp(max.y - 2, (box.min.y + max.y) / 2, closed);
  const inset = layer.kind === "tokens" ? RIM : 0;
  const end = project(camera, point(max.x - inset, y, max.z * closed));
  const x = Math.min(end.x, camera.width - LEADER);
  const level = end.y + (x - end.x) * slopeOf(camera);
  const reach = max.z * camera.scale * camera.toward.y / camera.right.x;
  const start = project(camera, point(box.min.x, y));
  if (x < 0 || start.x > x || level + reach < 0 || level - reach > camera.height) return null;
  const anchor = { x, y: MathUtils.clamp(level, 8, camera.height - 8) };
  const last = project(camera, point(plates.at(-1)?.box.max.x ?? max.x, y, max.z * closed));
  return { anchor, dot: last.x < x && inView(camera, last) ? last : anchor };
}

/** Where the closed decoder, with its name, stands between the encoder and its callouts. */
export function towerBeyond({ placed }: Layout, camera: Camera) {
  const corners = placed.filter(({ layer }) => opens(layer) && !layer.onSource)
    .flatMap((
      { box: { min, max } },
    ) => [min, max, point(min.x, min.y, max.z), point(max.x, max.y, min.z)])
    .map((corner) => project(camera, corner));
  if (!corners.length) return null;
  const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
  const right = Math.min(Math.max(...xs) + 6, camera.width - LEADER / 2);
  return {
    left: Math.min(Math.min(...xs) - 6, right),
    right,
    top: Math.min(...ys) - 4,
    bottom: Math.max(...ys) + 34,
  };
}

export function calloutsOf(
  subject: Subject,
  layout: Layout,
  camera: Camera,
  options: Options,
): Callout[] {
  const seen = layout.placed.toReversed().flatMap((placed) => {
    const { layer } = placed;
    if (opens(layer) || layer.kind === "source") return [];
    // What stands on the other tower is listed with the queries, and has no leader.
    const marked = layer.aside
      ? layout.placed.find((one) => one.layer.group === layer.group)!
      : placed;
    const ends = anchorOf(marked, camera, layout.closed);
    return ends ? { layer, ...ends } : [];
  });
  const full = seen.map(({ layer, anchor, dot }) => {
    const caption = captionOf(layer, subject, options);
    return { ...caption, title: caption.title + (layer.aside ? " (left)" : ""), anchor, dot };
  });
  type Entry = typeof full[0];
  const headed = (entries: Entry[], format: typeof formatCount) =>
    entries.map((one, index) => {
      const { group } = one.layer;
      const leads = group && group !== entries[index - 1]?.layer.group;
      const heading = leads
        ? { title: group, parameters: subtotalOf(group, subject, format) }
        : undefined;
      const lines = 1 + (one.shape ? 1 : 0) + one.notes.length;
      const parameters = parametersText(one.layer, format);
      return { ...one, parameters, heading, height: (heading ? HEADING : 0) + LINE * lines };
    });

  // A decoder has so many parts that it is seldom seen with its shapes, so its counts stay exact.
  const short = subject.layers.some(({ cross }) => cross) ? formatCount : formatCompact;
  // Short of room, the shapes go first, then the notes, then the callouts that say least.
  const brief = full.map((one) => one.selected ? one : { ...one, shape: undefined });
  // The bars' note says what their figures are.
  const terse = brief.map((one) =>
    one.selected || one.layer.kind === "bars" ? one : { ...one, notes: [] }
  );
  const without = (count: number) =>
    terse.filter(({ selected, layer }) =>
      selected || !LESSER.slice(0, count).some((is) => is(layer))
    );
  const fewer = LESSER.map((_, at) => without(at + 1));
  const bare = fewer.at(-1)!.map((one) => ({ ...one, shape: undefined, notes: [] }));
  const choices = [
    headed(full, formatCount),
    ...[brief, terse, ...fewer, bare].map((entries) => headed(entries, short)),
  ];
  const room = camera.height - INSET.top - INSET.bottom;
  const spare = (callouts: { height: number }[]) =>
    (room - sum(callouts.map(({ height }) => height))) / callouts.length;
  // A crowded column gives up the layers that name themselves sooner than its air.
  const crowded = choices.slice(1, 3);
  const chosen =
    choices.find((callouts) =>
      spare(callouts) >= SPACE[crowded.includes(callouts) ? "calm" : "least"]
    ) ?? choices.at(-1)!;
  const space = MathUtils.clamp(spare(chosen), 0, SPACE.most);

  const wishes = chosen.map((one) => ({
    top: one.anchor.y - LINE / 2 - (one.heading ? HEADING : 0),
    height: one.height + space,
  }));
  return spread(wishes, INSET.top, INSET.top + room)
    .map((top, index) => ({ ...chosen[index], top }));
}
