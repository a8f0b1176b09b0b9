/** Where a trace's sites lie on the screen, in either view. */

import type { Vector3 } from "three";
import { isMasked } from "../../../model/parts.ts";
import { decksOf, pathOf, postOf } from "../drawing/attention.ts";
import { pinsOf, placeOf } from "../drawing/cells.ts";
import { type Drawing, onSheet, type Patch, point } from "../drawing/shapes.ts";
import { columnOf, keysOf, type Line, lineOf, type Recording } from "../drawing/subject.ts";
import type { Link } from "../drawing/switched.ts";
import { middleOf } from "../drawing/tokens.ts";
import { type Camera, type Point, project, slopeOf } from "../plan/camera.ts";
import type { Span } from "../plan/columns.ts";
import type { Layer } from "../../../model/layers.ts";
import type { Layout } from "../plan/layout.ts";
import type { Site } from "../plan/sites.ts";

/** What a view knows of where its things are. */
export interface Survey {
  patches: Patch[];
  /** Of the plates, on the screen. */
  slope: number;
  seen(at: Vector3): Point;
  /** The height on the screen of a cell's pin. */
  pin(patch: Patch, index: number): number;
  onLayer(layer: Layer, span: Span): Point;
  /** On the post of a token that is looked at. */
  onKey(span: Span): Point;
  /** Just above where the layer joins it. */
  onPipe(layer: Layer): Point;
  thread(link: Link): { path: string; top: Point };
}

export interface Spot extends Point {
  /** The height of its pin, or the path of its attention thread, where it has one. */
  tall?: number;
  path?: string;
}

const START = { from: 0, to: 0.02 };

/** A token without a column lies in a gap. */
function spanOf(token: number | undefined, line: Line): Span {
  return columnOf(line, token) ??
    line.gaps.find(({ first, last }) => first <= token! && token! <= last) ?? START;
}

/** With `atKey`, an attention weight stands on the post of the token that is looked at. */
export function spotOf(site: Site, survey: Survey, recording: Recording, atKey = false): Spot {
  const { layer, panel, stream, offset, at: { token, key, head, label, vocabulary = label } } =
    site;
  const [patch] = survey.patches
    .filter(({ tensor, position, slot }) =>
      tensor === (stream ?? panel?.part.name) && position === (key ?? token) &&
      (slot === undefined || slot === site.at.choice)
    )
    .sort((a, b) => b.size[1] - a.size[1]);
  if (patch && offset !== undefined) {
    const { along, deep } = placeOf(patch, offset);
    return { ...survey.seen(onSheet(patch, along, deep)), tall: survey.pin(patch, offset) };
  }
  if (patch?.slot !== undefined) return survey.seen(onSheet(patch, 0.5, 0));
  if (patch) return survey.seen(onSheet(patch, 0, 0.5));
  if (stream) return survey.onPipe(layer);
  if (layer.kind === "bars") {
    const { top } = recording;
    const rank = top.findIndex(({ id }) => id === vocabulary);
    const bar = { from: rank / top.length, to: (rank + 1) / top.length };
    return survey.onLayer(layer, rank < 0 ? { from: 1, to: 1 } : bar);
  }
  if (layer.kind !== "attention" || key === undefined) {
    // A slab or a folded plate may hold a token of the other sequence, which has no column on it.
    const along = site.across.token === !!layer.aside ? token : undefined;
    return survey.onLayer(layer, spanOf(along, lineOf(recording, layer)));
  }
  const [keys, link] = [keysOf(recording), { head, query: token, key }];
  const drawn = columnOf(recording, token) && columnOf(keys, key) &&
    !isMasked(recording.mask, token, key);
  if (atKey || !drawn) return survey.onKey(spanOf(key, keys));
  const { path, top } = survey.thread(link);
  return { ...top, path };
}

export function surveyOf(drawing: Drawing, layout: Layout, camera: Camera, of: Recording): Survey {
  const placedAs = (layer: Layer) => layout.placed.find((one) => one.layer.key === layer.key)!;
  const seen = (at: Vector3) => project(camera, at);
  return {
    patches: drawing.patches,
    slope: slopeOf(camera),
    seen,
    pin(patch, index) {
      const box = pinsOf(patch, camera).find((pin) => pin.index === index)?.box;
      return box ? (box.max.y - box.min.y) * camera.up.y * camera.scale : 0;
    },
    onLayer: (layer, span) =>
      seen((layer.kind === "attention" ? postOf : middleOf)(placedAs(layer), span)),
    onKey: (span) => seen(postOf(decksOf(layout)[1], span)),
    onPipe: (layer) => seen(point(layout.pipeX, placedAs(layer).box.max.y + 16)),
    thread(link) {
      const points = pathOf(link, layout, of).map(seen);
      return { path: `M${points.map(({ x, y }) => [x, y])}`, top: points[points.length >> 1] };
    },
  };
}
