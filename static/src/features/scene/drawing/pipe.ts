/** The residual stream: a pipe that parts read from and add to, and that thickens as it fills. */

import { MathUtils } from "three";
import { isStream } from "../../../model/layers.ts";
import { greatest, lengthOf } from "../../../basics/arrays.ts";
import { formatCompact } from "../../../basics/numbers.ts";
import { axesOf } from "../plan/camera.ts";
import { type Layout, levelOf, type Placed } from "../plan/layout.ts";
import { HOME_VIEW } from "../../../selection/selection.ts";
import { streamShape } from "./captions.ts";
import { gridFor } from "./cells.ts";
import { formatRough, unit } from "./figures.ts";
import { bent, combine, dashed, type Drawing, type Label, type Paint, point } from "./shapes.ts";
import { type Options, quoted, type Recording, type Rows, type Subject } from "./subject.ts";

const RADIUS = { least: 5.5, plain: 8, most: 13 };
const BEND = 17;
/** The length of pipe that its name needs. */
const NAMED = 115;

/** The part that a stretch of the pipe selects: the nearest stage of the opened block's stream. */
export function streamLive(tensor: string, { model: { parts } }: Subject) {
  const { short } = parts.find((part) => part.name === tensor && isStream(part)) ??
    parts.find(isStream)!;
  return { choice: { part: short }, tip: { title: "Residual stream", note: tensor } };
}

export const pipePaint = (tensor: string, subject: Subject, { part }: Options): Paint =>
  streamLive(tensor, subject).choice.part === part ? "brass" : "metal";

/** One scale for the whole pipe, so that its colours deepen as the stream grows. */
function streamRange({ layers }: Subject, { stream, before }: Recording): number {
  // The range of the opened block's first result, which is normed where a norm follows the sum.
  const [sum, next] = layers.flatMap(({ inBlock, junction }) =>
    inBlock && (junction?.kind === "add" || junction?.kind === "norm") ? junction : []
  );
  if (!before) return stream.get((next?.kind === "norm" ? next : sum).stream!)!.range;
  const changed = [...stream.values()].filter(({ values }) => values.some(Boolean));
  return greatest(changed.map(({ range }) => range)) || 1;
}

/** The stream's length, or its change's. Under a gradient, only the pipe's windows change. */
export const streamLength = ({ values, own, slope }: Rows) => lengthOf(slope ? own! : values);

export const lengthText = (length: number) =>
  length < 1e15 ? formatCompact(length) : formatRough(length);

/** A window in the pipe, facing the home view, on the followed token's channels. */
function drawWindow(
  subject: Subject,
  tensor: string,
  x: number,
  [from, to]: number[],
  radius: number,
): Partial<Drawing> {
  const recording = subject.recording!;
  if (to - from < 6 || recording.dry?.includes(tensor)) return {};
  const { right, toward } = axesOf({ turn: HOME_VIEW.turn, tilt: 0 });
  const rows = recording.stream.get(tensor)!;
  const size: [number, number] = [radius * 0.7, to - from];
  const sheet = (proud: number) => ({
    origin: point(x, to).addScaledVector(toward, radius + proud)
      .addScaledVector(right, -size[0] / 2),
    across: right.clone().multiplyScalar(size[0]),
    down: point(0, from - to),
  });
  const { position } = recording;
  const shape = [rows.values.length];
  return {
    tints: [{ ...sheet(1), paint: "panel" }],
    patches: [{
      ...sheet(1.02),
      ...rows,
      range: streamRange(subject, recording),
      dim: !!subject.trace,
      role: "stream",
      tensor,
      ...streamLive(tensor, subject).choice,
      position,
      title: `Residual stream · ${quoted(recording, position)}`,
      shape,
      size,
      grid: gridFor(shape, size, 2.2),
    }],
  };
}

/** A parallel block's attention waits beside the pipe, in front of the MLP's reading. */
function drawBypass(from: Placed, to: Placed, x: number): Partial<Drawing> {
  const [foot, top, beside] = [levelOf(from), levelOf(to), x + 18];
  const corners = [
    point(from.box.min.x, foot),
    point(beside, foot, 10),
    point(beside, top - 24, 10),
    point(x, top),
  ];
  return { rods: bent(corners), marks: [{ at: point(x + 44, foot, 5), sign: "add" }] };
}

function drawJunction(placed: Placed, x: number, radius: number, open: boolean): Partial<Drawing> {
  const { kind } = placed.layer.junction!;
  if (kind === "bypass") return {};
  if (kind === "norm") {
    const at = point((x + placed.box.min.x) / 2 + 8, placed.box.max.y);
    return {
      labels: open ? [{ at, text: kind, style: "letter haloed", size: 11, lie: "face" }] : [],
    };
  }
  const y = levelOf(placed);
  const [joint, edge] = [point(x, y), point(placed.box.min.x, y)];
  const collar = (at: number, half: number) => ({
    points: [point(x, y + at - half), point(x, y + at + half)],
    radius: radius + 2,
    paint: "metal",
  });
  if (kind === "pass") {
    const rods = [-3, 0, 3].map((at) => collar(at, 0.8));
    return { rods, strokes: dashed(joint, edge, "text-3") };
  }
  if (kind === "start" || kind === "end") {
    const nozzle = point(edge.x - 22, y);
    const riser = point(x, y + (kind === "start" ? BEND : -BEND));
    return {
      rods: [
        { points: [riser, joint, point(x + BEND, y)], radius, paint: "metal" },
        { points: [point(x + BEND, y), nozzle], radius, paint: "metal" },
        { points: [nozzle, point(nozzle.x + 3, y)], radius: radius + 1.8, paint: "metal" },
        { points: [point(nozzle.x + 3, y), edge], radius, endRadius: 1.5, paint: "metal" },
      ],
    };
  }
  const at = joint.clone().lerp(edge, 0.55);
  const word: Label = { at, text: kind, style: "junction", size: 12, shift: [0, -13] };
  const branch = { points: [joint, edge], radius: 1.8, paint: "metal" };
  return {
    rods: kind === "read" ? [branch, collar(0, 5)] : [branch],
    marks: [{ at, sign: kind }, ...(kind === "add" ? [{ at: joint, sign: "plus" as const }] : [])],
    labels: open && placed.layer.inBlock
      ? [kind === "read" ? word : { ...word, shift: [0, 13] }]
      : [],
  };
}

export function drawPipe(
  subject: Subject,
  layout: Layout,
  options: Options,
): Drawing {
  const [{ recording, model }, x] = [subject, layout.pipeX];
  const joints = layout.placed.filter(({ layer }) => layer.junction);
  const lengths = new Map(
    [...recording?.stream ?? []].map(([tensor, rows]) => [tensor, streamLength(rows)]),
  );
  const longest = greatest(lengths.values()) || 1;
  // Otherwise the pipe's thickness says enough.
  const figured = model.parts.some((part) => part.short === options.part && isStream(part)) ||
    !!recording?.before ||
    ![...lengths.values()].every(Number.isFinite);
  const pieces: Partial<Drawing>[] = [];
  // Up to here the encoder, or its threads, stand where the figures would.
  const crossing = layout.placed.filter(({ layer }) =>
    layer.aside ? layer.onSource : layer.cross && (layer.group || layer.folded)
  );
  const beside = Math.max(...crossing.map(({ box }) => box.max.y));
  let tensor = "";
  let widest = { from: 0, to: 0 };

  joints.forEach((joint, index) => {
    const { kind, stream } = joint.layer.junction!;
    tensor = stream ?? tensor;
    const length = lengths.get(tensor);
    const radius = length === undefined
      ? RADIUS.plain
      : MathUtils.lerp(RADIUS.least, RADIUS.most, unit(length / longest) ** 0.7);
    // A decoder's junctions, or a folded attention's, lie too close together for words.
    const tight = crossing.length || subject.layers.some(({ folded }) => folded);
    const worded = layout.explode > 0.75 && (!tight || kind === "norm");
    pieces.push(drawJunction(joint, x, radius, worded));
    const next = joints[index + 1];
    if (!next) return;
    if (kind === "bypass") pieces.push(drawBypass(joint, joints[index + 2], x));

    const from = levelOf(joint) + (kind === "start" ? BEND : 0);
    const to = levelOf(next) - (next.layer.junction!.kind === "end" ? BEND : 0);
    if (to > from) {
      const [points, paint] = [[point(x, from), point(x, to)], pipePaint(tensor, subject, options)];
      pieces.push({ rods: [{ points, radius, paint, ...streamLive(tensor, subject) }] });
    }
    if (from > beside && to - from > widest.to - widest.from) widest = { from, to };
    if (!recording?.stream.size) {
      if (to - from > 60) pieces.push({ marks: [{ at: point(x, (from + to) / 2), sign: "up" }] });
      return;
    }
    pieces.push(drawWindow(subject, tensor, x, [from + 14, to - 7], radius));
    if (figured && stream && length !== undefined && levelOf(joint) > beside) {
      const at = point(x, levelOf(joint) + (kind === "start" ? 0 : 4));
      const text = lengthText(length);
      pieces.push({
        labels: [{
          at,
          text,
          style: "length",
          anchor: "end",
          shift: [kind === "norm" ? -30 : -19, 0],
        }],
      });
    }
  });

  const at = point(x, (widest.from + widest.to) / 2);
  const shape = streamShape(subject);
  // With no figures or encoder beside the pipe, its name may run past a junction.
  const free = !figured && !crossing.length && layout.closed <= 0.5;
  const room = Math.max(widest.to - widest.from - 24, free ? NAMED : 0);
  const upright = { at, lie: "upright" as const, room };
  const caption = recording && figured
    ? `${shape} · ${recording.before ? "change" : "length"} for ${
      quoted(recording, recording.position)
    }`
    : shape;
  const labels: Label[] = room < NAMED ? [] : [
    { ...upright, text: "Residual stream", style: "pipe strong", shift: [-38, 0] },
    { ...upright, text: caption, style: "pipe", size: 11, shift: [-23, 0] },
  ];
  return combine([...pieces, { labels }]);
}
