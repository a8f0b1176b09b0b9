/** The attention deck: a post for each token, and the threads between them. */

import { CatmullRomCurve3, type Vector3 } from "three";
import type { Layout, Placed } from "../plan/layout.ts";
import {
  combine,
  type Drawing,
  type Label,
  type Mark,
  onFront,
  type Paint,
  point,
  stripOf,
  type Stroke,
  topOf,
} from "./shapes.ts";
import { type Looks, nameOf, type Options } from "./subject.ts";
import {
  arc,
  figureOf,
  inkOf,
  pairOf,
  styleOf,
  threadLive,
  threadsToLabel,
  threadTo,
  tintOf,
} from "./threads.ts";
import { gapLabels, middleOf, sliceOf, tokenTip } from "./tokens.ts";
import type { Link } from "./switched.ts";
import { type Thread, threadsOf } from "./weighing.ts";

const POST = 15;
const LINE = 16;

const postHeight = ({ headroom }: Placed) => Math.min(POST, headroom * 0.45);

export const postOf = (placed: Placed, span: { from: number; to: number }) =>
  middleOf(placed, span).add(point(0, postHeight(placed)));

/** A thread's points. Both of its tokens must have columns. */
export function pathOf({ key, query, head }: Link, placed: Placed, looks: Looks, explode: number) {
  const { box, headroom } = placed;
  const [from, to] = [key, query].map((token) =>
    postOf(placed, looks.columns.find(({ position }) => position === token)!)
  );
  const lane = {
    height: (head + 0.5) / looks.attention.shape[0],
    foremost: head === looks.head && query === looks.position,
    loop: looks.columns.length === 1 ? 0.9 : looks.position ? 0.3 : 0.5,
  };
  const room = headroom - postHeight(placed) + box.max.z * 0.36 * explode ** 2;
  return arc(from, to, lane, room, topOf(box).across.x * 0.9);
}

/** The same path, in even steps of a dash's length. */
function inDashes(path: Vector3[]): Vector3[] {
  const curve = new CatmullRomCurve3(path);
  return curve.getSpacedPoints(2 * Math.ceil(curve.getLength() / 10) + 1);
}

function drawPosts(placed: Placed, recording: Looks, threads: Thread[]): Drawing {
  const tall = postHeight(placed);
  const deck = topOf(placed.box);
  const girth = Math.min(1, deck.across.x / recording.columns.length / 26) * tall / POST;
  return combine(recording.columns.map((column): Partial<Drawing> => {
    const { position } = column;
    const thread = threadTo(position, threads, recording);
    const followed = position === recording.position;
    const source = !!thread?.weight && !recording.off.heads.includes(thread.head);
    const foot = middleOf(placed, column);
    const above = (height: number) => foot.clone().add(point(0, height));
    const metal: Paint = followed ? ["selection", "brass", 0.45] : "metal";
    const tint: Paint = followed ? ["deck", "brass", 0.3] : tintOf(thread, recording, "deck");
    const style = followed ? "post chosen" : source ? "post strong" : "post";
    return {
      tints: [{ ...stripOf(deck, column, 0.5), paint: tint }],
      rods: [
        { points: [foot, above(2 * girth)], radius: 6.5 * girth, paint: metal },
        { points: [foot, above(tall)], radius: 2 * girth, paint: metal },
      ],
      balls: [{
        centre: above(tall),
        radius: (followed ? 7 : source ? 5.2 : 4.2) * girth,
        paint: source && !followed ? inkOf(thread, recording) : metal,
        choice: { position },
        tip: tokenTip(recording, position),
      }],
      labels: [onFront(sliceOf(placed, column), nameOf(recording, position), style)],
    };
  }));
}

export function drawAttention(
  recording: Looks,
  { closed, explode, pipeX, placed: layers }: Layout,
  { firstToken }: Options,
): Drawing {
  if (closed > 0.5) return combine([]);
  const placed = layers.find(({ layer }) => layer.kind === "attention")!;
  const { box, headroom, layer } = placed;
  const pathFor = (thread: Thread) => pathOf(thread, placed, recording, explode);

  const threads = threadsOf(recording, firstToken);
  const strokes = threads.map((thread): Stroke => {
    const style = styleOf(thread, recording, firstToken, layer.dim);
    return {
      points: style.broken ? inDashes(pathFor(thread)) : pathFor(thread),
      ...style,
      ...threadLive(thread, recording, layer.panels[0].part.name),
    };
  });
  const marks = strokes.filter(({ choice }) => choice!.thread!.cut)
    .map(({ points, choice, tip }): Mark => ({
      at: points[points.length >> 1],
      sign: "cut",
      choice,
      tip,
    }));

  const roomy = headroom > 44 && explode > 0.75 && !layer.dim;
  const labelled = roomy ? threadsToLabel(threads, recording) : [];
  // The first tokens' own threads stand where the label would, so it moves to their right.
  const followed = postOf(
    placed,
    recording.columns.find(({ position }) => position === recording.position)!,
  );
  const crowded = followed.x - box.min.x < 90;
  const level = box.max.y + 14 + Math.max(headroom * 0.46, 28);
  const line = (row: number): Pick<Label, "at" | "anchor" | "shift" | "shy"> => ({
    at: point(crowded ? followed.x : pipeX, level),
    shy: true,
    anchor: crowded ? "start" : "end",
    shift: [crowded ? 42 : 96, (row + 1 - labelled.length) * LINE],
  });
  const labels = labelled.map((thread, row): Label => {
    const path = pathFor(thread);
    return {
      ...line(row),
      text: `head ${thread.head}`,
      figure: figureOf(thread, recording),
      style: "thread strong",
      colour: inkOf(thread, recording),
      points:
        path[Math.round(path.length * (thread.key === thread.query ? 0.6 : row ? 0.16 : 0.22))],
    };
  });
  if (labelled.length && headroom > 72) {
    labels.push({
      ...line(-1),
      text: pairOf(labelled[0], recording),
      style: "pair",
      size: 11,
      room: crowded ? 200 : 92,
    });
  }

  return combine([
    { strokes, marks, labels: [...labels, ...gapLabels(placed, recording)] },
    drawPosts(placed, recording, threadsOf(recording, "full")),
  ]);
}
