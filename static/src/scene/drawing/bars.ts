/** The histogram of the likeliest next tokens. */

import { Box3 } from "three";
import type { Candidate } from "../../api/types.ts";
import { formatPercent } from "../../text/numbers.ts";
import { wordText } from "../../text/visible.ts";
import { type Placed, RISE } from "../plan/layout.ts";
import { combine, type Drawing, onFront, point } from "./shapes.ts";
import type { Options, Recording } from "./subject.ts";
import { middleOf, sliceOf } from "./tokens.ts";

const TALLEST = 66;
/** The room over the last bar. The base slopes away from there, leaving more for the others. */
const ROOM_AT_THE_END = 5;

/** Logits have no natural zero, so their bars rise from the least of those shown. */
export function barValues(top: Candidate[], mode: Options["histogram"]): number[] {
  const floor = Math.min(...top.map(({ logit }) => logit));
  return top.map(({ logit, probability }) => mode === "logits" ? logit - floor : probability);
}

export const formatFixed = (value: number, decimals = 1) =>
  value.toFixed(decimals).replace("-", "−");

/** What a bar says, and what a hover and a click on it do. */
export function barOf(rank: number, recording: Recording, mode: Options["histogram"]) {
  const { top, position, sampling } = recording;
  const { id, text, logit, probability } = top[rank];
  const reading = mode === "logits" ? { index: `logits[${position}, ${id}]`, value: logit } : {
    index: sampling ? `id ${id}: ${sampling}` : `probs[${position}, ${id}]`,
    value: probability,
  };
  return {
    word: wordText(text),
    figure: mode === "logits" ? formatFixed(logit) : probability ? formatPercent(probability) : "0",
    live: {
      choice: { next: id },
      tip: { title: `“${wordText(text)}”`, reading, note: "Click to write it next" },
    },
  };
}

export function drawBars(placed: Placed, recording: Recording, { histogram }: Options): Drawing {
  const { top } = recording;
  const { max } = placed.box;
  const spans = top.map((_, rank) => ({ from: rank / top.length, to: (rank + 1) / top.length }));
  const values = barValues(top, histogram);
  const scale = Math.min(...spans.map((span, rank) => {
    const room = ROOM_AT_THE_END + (max.x - middleOf(placed, span).x) * RISE.x;
    return Math.min(room, TALLEST) / (values[rank] || 1e-30);
  }));

  return combine(top.map((_, rank): Partial<Drawing> => {
    const slice = sliceOf(placed, spans[rank]);
    const { x } = middleOf(placed, spans[rank]);
    const [half, deep] = [(slice.max.x - slice.min.x) * 0.26, Math.min(max.z * 0.6, 9)];
    const summit = max.y + 0.6 + values[rank] * scale;
    const { word, figure, live } = barOf(rank, recording, histogram);
    const emphasis = rank ? "" : " strong";
    const front = max.z - Math.min(max.z, 15);
    return {
      solids: [{
        box: new Box3(point(x - half, max.y, front - deep), point(x + half, summit, front + deep)),
        radius: 1.5,
        finish: rank ? "bar" : "lead",
        ...live,
      }],
      labels: [onFront(slice, word, `candidate${emphasis}`), {
        at: point(x, summit, front),
        text: figure,
        style: `bar${emphasis}`,
        size: rank ? 11 : 13,
        shift: [0, -13],
      }],
    };
  }));
}
