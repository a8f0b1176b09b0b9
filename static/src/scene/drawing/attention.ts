/** The attention deck: a post for each token, and the threads between them. */

import { CUT_OFF } from "../plan/columns.ts";
import type { Layout, Placed } from "../plan/layout.ts";
import {
  combine,
  type Drawing,
  type Label,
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
  pairOf,
  styleOf,
  type Thread,
  threadLive,
  threadsOf,
  threadsToLabel,
} from "./threads.ts";
import { gapLabels, middleOf, sliceOf, tokenTip } from "./tokens.ts";

const POST = 15;
const LINE = 16;

function drawPosts(placed: Placed, recording: Looks, tall: number): Drawing {
  const { attention, head } = recording;
  const deck = topOf(placed.box);
  const girth = Math.min(1, deck.across.x / recording.columns.length / 26) * tall / POST;
  return combine(recording.columns.map((column): Partial<Drawing> => {
    const { position } = column;
    const weight = attention.values[head * attention.shape[1] + position];
    const [followed, source] = [position === recording.position, weight >= CUT_OFF];
    const foot = middleOf(placed, column);
    const above = (height: number) => foot.clone().add(point(0, height));
    const metal: Paint = followed ? ["selection", "brass", 0.45] : "metal";
    const tint: Paint = followed
      ? ["deck", "brass", 0.3]
      : ["deck", head, source ? 0.1 + 0.3 * weight : 0];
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
        paint: source && !followed ? head : metal,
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
  const tall = Math.min(POST, headroom * 0.45);
  const posts = new Map(
    recording.columns.map((
      column,
    ) => [column.position, middleOf(placed, column).add(point(0, tall))]),
  );
  const heads = recording.attention.shape[0];
  const pathOf = ({ key, query, head }: Thread) =>
    arc(
      posts.get(key)!,
      posts.get(query)!,
      {
        height: (head + 0.5) / heads,
        foremost: head === recording.head && query === recording.position,
        loop: recording.columns.length === 1 ? 0.9 : recording.position ? 0.3 : 0.5,
      },
      headroom - tall + box.max.z * 0.36 * explode ** 2,
      topOf(box).across.x * 0.9,
    );

  const threads = threadsOf(recording, firstToken);
  const strokes = threads.map((thread): Stroke => ({
    points: pathOf(thread),
    ...styleOf(thread, recording, firstToken),
    ...threadLive(thread, recording, layer.panels[0].part.name),
  }));

  const labelled = headroom > 44 && explode > 0.75 ? threadsToLabel(threads, recording) : [];
  // The first tokens' own threads stand where the label would, so it moves to their right.
  const followed = posts.get(recording.position)!;
  const crowded = followed.x - box.min.x < 90;
  const level = box.max.y + 14 + Math.max(headroom * 0.46, 28);
  const line = (row: number): Pick<Label, "at" | "anchor" | "shift" | "shy"> => ({
    at: point(crowded ? followed.x : pipeX, level),
    shy: true,
    anchor: crowded ? "start" : "end",
    shift: [crowded ? 42 : 96, (row + 1 - labelled.length) * LINE],
  });
  const labels = labelled.map((thread, row): Label => {
    const path = pathOf(thread);
    return {
      ...line(row),
      text: `head ${thread.head}`,
      figure: thread.size.toFixed(thread.size < 10 ? 2 : 0),
      style: "thread strong",
      colour: thread.head,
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
    { strokes, labels: [...labels, ...gapLabels(placed, recording)] },
    drawPosts(placed, recording, tall),
  ]);
}
