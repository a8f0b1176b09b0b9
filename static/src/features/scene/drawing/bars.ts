/** The histogram of the likeliest answers. */

import { Box3 } from "three";
import { greatest } from "../../../basics/arrays.ts";
import { formatPercent, signed } from "../../../basics/numbers.ts";
import { visibleText } from "../../../basics/visible.ts";
import { type Placed, RISE } from "../plan/layout.ts";
import { changeOf, signPaint } from "./change.ts";
import { formatFixed } from "./figures.ts";
import { combine, type Drawing, onFront, point } from "./shapes.ts";
import type { Contender, Options, Recording } from "./subject.ts";
import { middleOf, sliceOf } from "./tokens.ts";

const TALLEST = 66;
/** The room over the last bar. The base slopes away from there, leaving more for the others. */
const ROOM_AT_THE_END = 5;

/** A regression's outputs have no probability. */
export const isPlain = ({ probability, logit }: Pick<Contender, "logit" | "probability">) =>
  probability === null && logit !== null;

/** Logits have no natural zero, so their bars rise from the least of those shown. */
export const floorOf = (top: Contender[]) =>
  Math.min(
    ...top.map(({ logit }) => logit).filter(Number.isFinite),
    ...top.some(isPlain) ? [0] : [],
  );

export function barValues(top: Contender[], mode: Options["histogram"]): number[] {
  const floor = floorOf(top);
  return top.map((one) => valueOf(one, mode) - (mode === "logits" ? floor : 0))
    .map((value) => Number.isFinite(value) ? value : 0);
}

/** JSON has `null` for whatever is not finite. */
const valueOf = (one: Pick<Contender, "logit" | "probability">, mode: Options["histogram"]) =>
  (mode === "logits" ? one.logit : one.probability) ?? NaN;

/** A logit can fall while its token grows likelier, so its change is that in log-probability. */
const changeIn = ({ before, probability, logit }: Contender, mode: Options["histogram"]) =>
  isPlain({ probability, logit })
    ? changeOf(before!.logit, logit, 0)
    : mode === "logits"
    ? changeOf(before!.logProbability, Math.log(probability), Math.abs(before!.logit))
    : changeOf(before!.probability, probability ?? NaN, 1);

/** What a bar says, and what a hover and a click on it do. */
export function barOf(rank: number, recording: Recording, mode: Options["histogram"]) {
  const { top, position, sampling, ranked } = recording;
  const { id, text, before } = top[rank];
  const [name, value] = [ranked![mode], valueOf(top[rank], mode)];
  const reading = {
    index: sampling && mode === "probabilities"
      ? `id ${id}: ${sampling}`
      : `${name}[${position}, ${id}]`,
    value,
    before: before && valueOf(before, mode),
  };
  const word = visibleText(text);
  const live = {
    choice: { next: id, word: text, cell: { name, index: [position, id] } },
    tip: { title: `“${word}”`, reading },
  };
  if (!before) {
    const figure = mode === "logits"
      ? formatFixed(value)
      : value
      ? formatPercent(value)
      : `${value}`;
    return { word, live, figure, paint: undefined };
  }
  const change = changeIn(top[rank], mode);
  const figure = (size: number) => formatFixed(size, Math.abs(size) < 0.095 ? 2 : 1);
  return {
    word,
    live,
    figure: change ? signed(change * (mode === "logits" ? 1 : 100), figure) : "0",
    paint: signPaint(change / greatest(top.map((one) => changeIn(one, mode))), "bar"),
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
    const { word, figure, live, paint } = barOf(rank, recording, histogram);
    const emphasis = rank ? "" : " strong";
    const front = max.z - Math.min(max.z, 15);
    return {
      solids: [{
        box: new Box3(point(x - half, max.y, front - deep), point(x + half, summit, front + deep)),
        radius: 1.5,
        finish: rank ? "bar" : "lead",
        paint,
        ...live,
      }],
      labels: [onFront(slice, word, `candidate${emphasis}`), {
        at: point(x, summit, front),
        text: figure,
        style: `bar${emphasis}`,
        size: rank ? 12 : 14,
        shift: [0, -13],
      }],
    };
  }));
}
