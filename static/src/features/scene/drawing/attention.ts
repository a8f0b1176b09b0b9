/** The attention deck: a post for each token, and the threads between them. */

import { emsOf } from "../../../widgets/diagram/fit.ts";
import type { Span } from "../plan/columns.ts";
import type { Layout, Placed } from "../plan/layout.ts";
import {
  combine,
  type Drawing,
  type Label,
  type Mark,
  type Paint,
  point,
  stripOf,
  type Stroke,
  topOf,
} from "./shapes.ts";
import { columnOf, keysOf, lineOf, type Looks, type Options } from "./subject.ts";
import {
  arc,
  bridge,
  figureOf,
  inDashes,
  inkOf,
  pairOf,
  styleOf,
  threadLive,
  threadsToLabel,
  threadTo,
  tintOf,
} from "./threads.ts";
import { choiceOfToken, gapLabels, middleOf, tokenTip, wordOn } from "./tokens.ts";
import type { Link } from "./switched.ts";
import { type Thread, threadsOf } from "./weighing.ts";

const POST = 15;
const LINE = 16;
/** The headroom that a label of two lines needs, and that a second head's line does. */
const LABELLED = { own: 40, rival: 84 };
/** The words that a thread joins: their type, and the room between the pipe and the threads. */
const PAIR = { size: 11, room: 82 };

const postHeight = ({ layer, headroom }: Placed) =>
  layer.kind === "source" ? POST : Math.min(POST, headroom * 0.45);

/** The deck of the queries' posts, and that of the keys': the same, but for cross-attention. */
export function decksOf({ placed }: Layout): [queries: Placed, keys: Placed] {
  const deck = (kind: string) => placed.find(({ layer }) => layer.kind === kind);
  return [deck("attention")!, deck("source") ?? deck("attention")!];
}

export const postOf = (placed: Placed, span: Span) =>
  middleOf(placed, span).add(point(0, postHeight(placed)));

/** A thread's points. Both of its tokens must have columns. */
export function pathOf({ key, query, head }: Link, layout: Layout, looks: Looks) {
  const [placed, keys] = decksOf(layout);
  const { box, headroom } = placed;
  const from = postOf(keys, columnOf(keysOf(looks), key)!);
  const to = postOf(placed, columnOf(looks, query)!);
  const lane = {
    height: (head + 0.5) / looks.attention.shape[0],
    foremost: head === looks.head && query === looks.position,
    loop: looks.columns.length === 1 ? 0.9 : looks.position ? 0.3 : 0.5,
  };
  const room = headroom - postHeight(placed) + box.max.z * 0.36 * layout.explode ** 2;
  return looks.cross
    ? bridge(from, to, lane, room, layout.pipeX - 12)
    : arc(from, to, lane, room, topOf(box).across.x * 0.9);
}

function drawPosts(placed: Placed, recording: Looks, threads: Thread[]): Drawing {
  const tall = postHeight(placed);
  const deck = topOf(placed.box);
  const line = lineOf(recording, placed.layer);
  const girth = Math.min(1, deck.across.x / line.columns.length / 26) * tall / POST;
  const posts = line.columns.map((column): Partial<Drawing> => {
    const { position } = column;
    const thread = line === keysOf(recording) ? threadTo(position, threads, recording) : undefined;
    const followed = line === recording && position === recording.position;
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
        choice: choiceOfToken(placed.layer, position),
        tip: tokenTip(line, position),
      }],
      labels: [wordOn(placed, line, column, style)],
    };
  });
  return combine([...posts, { labels: gapLabels(placed, line) }]);
}

export function drawAttention(
  recording: Looks,
  layout: Layout,
  { firstToken }: Options,
): Drawing {
  const { closed, explode, pipeX } = layout;
  const [placed, keys] = decksOf(layout);
  if (closed > 0.5 || !placed) return combine([]);
  const { box, headroom, layer } = placed;
  const pathFor = (thread: Thread) => pathOf(thread, layout, recording);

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

  const roomy = headroom > LABELLED.own && explode > 0.75 && !layer.dim;
  const rivalled = !!recording.cross || headroom > LABELLED.rival;
  const labelled = roomy ? threadsToLabel(threads, recording, rivalled) : [];
  // The first tokens' own threads stand where the label would, so it moves to their right.
  const followed = postOf(placed, columnOf(recording, recording.position)!);
  // Without a mask, most of their threads are on that side.
  const crowded = !recording.cross && !!recording.mask && followed.x - box.min.x < 90;
  const beside = layout.placed.some((one) => one.layer.cross);
  const level = box.max.y + (beside ? 30 : 14) + Math.max(headroom * 0.46, 26);
  // Cross-attention's label stands over the word that is looked at, clear of the threads.
  const over = recording.cross && labelled.length > 0 && point(
    Math.min(pathFor(labelled[0])[0].x, keys.box.max.x - 110),
    Math.max(...strokes.flatMap(({ points }) => points.map(({ y }) => y))) + 26,
  );
  const line = (row: number): Pick<Label, "at" | "anchor" | "shift" | "shy"> => ({
    at: over || point(crowded ? followed.x : pipeX, level),
    shy: true,
    anchor: crowded ? "start" : "end",
    shift: [crowded || over ? 42 : 96, (row + 1 - labelled.length) * LINE],
  });
  const labels = labelled.map((thread, row): Label => {
    const path = pathFor(thread);
    return {
      ...line(row),
      text: `head ${thread.head}`,
      figure: figureOf(thread, recording),
      style: "thread strong",
      colour: inkOf(thread, recording),
      points: path[
        Math.round(path.length * (thread.key === thread.query && !over ? 0.6 : row ? 0.16 : 0.22))
      ],
    };
  });
  if (over) {
    const shift: [number, number] = [42, -labelled.length * LINE - 3];
    const text = pairOf(labelled[0], recording);
    labels.push({ ...line(0), shift, text, style: "pair strong", size: 14, room: 200 });
  } else if (labelled.length && (rivalled || !beside)) {
    const text = pairOf(labelled[0], recording);
    const pair: Label = { ...line(-1), text, style: "pair", size: PAIR.size, room: 260 };
    // Long words run on over the threads, sooner than be cut.
    const long = !crowded && emsOf(text) * PAIR.size > PAIR.room;
    labels.push(long ? { ...pair, anchor: "start", shift: [18, pair.shift![1]] } : pair);
  }

  return combine([
    { strokes, marks, labels },
    ...[...new Set([placed, keys])]
      .map((deck) => drawPosts(deck, recording, threadsOf(recording, "full"))),
  ]);
}
