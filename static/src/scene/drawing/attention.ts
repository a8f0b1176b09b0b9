/** The attention deck: a post for each token, and the threads between them. */

import { MathUtils, type Vector3 } from "three";
import { wordText } from "../../text/visible.ts";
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
import { type Options, quoted, type Recording } from "./subject.ts";
import { arc, isParked, type Thread, threadsOf, threadsToLabel, threadWidth } from "./threads.ts";
import { gapLabels, middleOf, sliceOf, tokenTip } from "./tokens.ts";

const { lerp, smoothstep } = MathUtils;

const POST = 15;
const LINE = 16;

function drawPosts(placed: Placed, recording: Recording, tall: number): Drawing {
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
      labels: [onFront(sliceOf(placed, column), wordText(recording.tokens[position].text), style)],
    };
  }));
}

function styleOf(thread: Thread, { position, head }: Recording, thinFirst: boolean) {
  const thin = thinFirst && (isParked(thread) || (thread.query === 0 && position > 0));
  const width = threadWidth(thread.weight);
  const faded = (share: number): Paint => [thread.head, "stage", share];
  if (thread.query !== position) {
    return { width: thin ? 0.6 : width * 0.45, paint: faded(thin ? 0.78 : 0.6) };
  }
  if (thread.head === head) return { width: thin ? 1.2 : width, paint: head, cased: !thin };
  return {
    width: thin ? 0.8 : width,
    paint: faded(thin ? 0.48 : Math.max(0.36 - thread.weight, 0.05)),
  };
}

export function drawAttention(
  placed: Placed,
  recording: Recording,
  { closed, explode, pipeX }: Layout,
  { firstToken }: Options,
): Drawing {
  if (closed > 0.5) return combine([]);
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
        loop: Math.max(0.3, 0.9 / recording.columns.length),
      },
      headroom - tall + box.max.z * 0.36 * explode ** 2,
      topOf(box).across.x * 0.9,
    );
  const titleOf = ({ query, key }: Thread) =>
    `${quoted(recording, query)} on ${query === key ? "itself" : quoted(recording, key)}`;

  const threads = threadsOf(recording, firstToken);
  const strokes = threads.map((thread): Stroke => {
    const { head, query, key, weight } = thread;
    const index = `${layer.panels[0].part.name}[${head}, ${query}, ${key}]`;
    return {
      points: pathOf(thread),
      ...styleOf(thread, recording, firstToken === "thin"),
      choice: { head },
      tip: { title: `Head ${head} · ${titleOf(thread)}`, reading: { index, value: weight } },
    };
  });

  const labelled = headroom > 44 && explode > 0.75 ? threadsToLabel(threads, recording) : [];
  const corner = point(pipeX, box.max.y + 14 + Math.max(headroom * 0.46, 28));
  const line = (row: number) => ({
    at: corner,
    anchor: "end" as const,
    shift: [96, (row + 1 - labelled.length) * LINE] as [number, number],
  });
  // A long leader aims higher up its thread, so that it passes over the posts on its way.
  const distant = ({ x }: Vector3) => smoothstep(x - pipeX, 160, 340);
  const labels = labelled.map((thread, row): Label => {
    const path = pathOf(thread);
    return {
      ...line(row),
      text: `head ${thread.head}`,
      figure: thread.weight.toFixed(2),
      style: "thread strong",
      colour: thread.head,
      points: path[Math.round(path.length * lerp(row ? 0.16 : 0.22, 0.42, distant(path[0])))],
    };
  });
  if (labelled.length && headroom > 72) {
    labels.push({ ...line(-1), text: titleOf(labelled[0]), style: "pair", size: 11, room: 92 });
  }

  return combine([
    { strokes, labels: [...labels, ...gapLabels(placed, recording)] },
    drawPosts(placed, recording, tall),
  ]);
}
