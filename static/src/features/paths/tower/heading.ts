/** What stands over the tower: its title, how to read it, and the answer. */

import { sum } from "../../../basics/arrays.ts";
import { counted, formatPercent, formatValue } from "../../../basics/numbers.ts";
import { capitalised, shortWord } from "../../../basics/visible.ts";
import type { Candidate } from "../../../api/types.ts";
import { mlpNoun } from "../../../model/roles/mixture.ts";
import type { Picture } from "../../../selection/paths/picture.ts";
import { crosses, pairWords, tokenWords } from "../../../selection/paths/words.ts";
import type { Frame } from "../../../widgets/diagram/paper.tsx";
import type { Label } from "./band.ts";
import { type Column, columnAt } from "./columns.ts";
import { alone, type Phrase, type Piece, sentence, set } from "./lettering.ts";
import { drawnThreads } from "./subject.ts";
import { answerWords } from "../../../model/roles/answers.ts";
import { isGap, isUnread, writes } from "../../../model/task.ts";

export interface Heading {
  title: string;
  labels: (Label & Frame)[];
  /** The plate with the word on it. */
  answer: Frame | null;
  /** Where the followed token's stream ends, and where the tower may begin. */
  tip: number;
  bottom: number;
}

const LEFT = 16;
/** Kept free after the title, for the button that saves. */
const BUTTON = 34;

function titleOf({ answer, second, shown: { run } }: Picture): string {
  if (answer.mode === "attention") return `Where ${tokenWords(run, answer.position, false)} looks`;
  const word = `“${shortWord(pairWords(answer)[0], 20)}”`;
  if (second) return `Where the prompts differ on ${word}`;
  return answer.against && answer.value! < 0 ? `For and against ${word}` : `How it got to ${word}`;
}

function legendOf(picture: Picture, columns: Column[]): Phrase[] {
  const { answer, mlps, plain } = picture;
  const [threads, [word, rival]] = [
    drawnThreads(picture),
    pairWords(answer).map((text) => text && shortWord(text, 14)),
  ];
  const closed = sum(columns.map(({ closed }) => closed));
  const entry = (
    shown: unknown,
    text: string,
    shape?: Piece["shape"],
    paint = "text-3",
  ): Phrase[] =>
    shown ? [[...shape ? [{ text: "", paint, shape }] : [], { text, paint: "text-3" }]] : [];
  const effects = answer.mode === "effect";
  const noun = (mlp: typeof mlps[0]) => mlpNoun({ ...mlp, model: picture.shown.model });
  return [
    ...entry(effects, `helps “${word}”`, "solid", "positive"),
    ...entry(effects, rival ? `helps “${rival}”` : "holds it back", "notched", "negative"),
    ...entry(threads.length, `width: ${effects ? "effect" : "weight. Colour: head"}`, "wedge"),
    ...entry(mlps.length, [...new Set(mlps.map(noun))].join(" or "), "diamond"),
    ...entry(threads.some(({ parked }) => parked), "parked", "solid", "bar"),
    ...entry(
      effects && [...threads, ...mlps].some(({ measured }) => !measured),
      `${plain ? "" : "≈ "}pale: an estimate`,
    ),
    ...entry(!plain && threads.some(crosses), "E: encoder, X: cross-attention"),
    ...entry(!plain && closed, `··· ${counted(closed, "token")} with no thread here, closed up`),
  ];
}

const figure = ({ probability, logit }: Candidate) =>
  probability === null ? formatValue(logit) : formatPercent(probability);

/** A word that the user chose need not be the likeliest. */
function whatItIs({ answer, options, shown: { model, run } }: Picture): string {
  if (writes(model)) return options.toward == null ? "Next word" : "As the next word";
  const { noun } = answerWords(model);
  if (isUnread(model, run, answer.position)) return "If it were read here";
  if (noun !== "word") return options.toward == null ? capitalised(noun) : `As the ${noun}`;
  return isGap(run, answer.position) ? "Under the mask" : "In this place";
}

/** `width` is the picture's, of which `seen` is in view at once. */
export function headingOf(
  picture: Picture,
  columns: Column[],
  followed: number,
  width: number,
  seen: number,
): Heading {
  const { plain, answer: { toward, against } } = picture;
  const [title, narrow] = [titleOf(picture), seen < 600];
  const [word, rival] = pairWords(picture.answer).map((text) => text && shortWord(text, 14));
  const guide = picture.shown.model.stacks.some(({ causal }) => !causal)
    ? "Read upward. Each thread is a word looking at another."
    : "Read upward. Each thread is a word looking at an earlier word.";

  function column(room: number): Heading["labels"] {
    let y = 9;
    return [
      sentence({ text: title, paint: "text", strong: true }, narrow ? 16 : 19, room - BUTTON),
      ...narrow || plain ? [] : [sentence({ text: guide, paint: "text-2" }, 12, room)],
      set(legendOf(picture, columns), plain ? 12 : 11, room, 12),
    ].map((own, at) => ({
      ...own,
      key: `heading ${at}`,
      x: LEFT,
      y: (y += own.height + 3) - own.height - 3,
    }));
  }
  const under = (labels: Frame[]) => Math.max(...labels.map(({ y, height }) => y + height));
  const { x: stream } = columnAt(columns, followed);
  const whole = column(seen - 2 * LEFT);
  if (!toward) {
    return { title, labels: whole, answer: null, tip: under(whole) + 6, bottom: under(whole) + 16 };
  }

  const said = alone({ text: word!, paint: "stage", strong: true }, narrow ? 17 : 23);
  const share = alone(
    { text: figure(toward), paint: "stage", strong: plain },
    plain ? said.size : narrow ? 12 : 14,
  );
  const plate = { width: said.width + share.width + 42, height: narrow ? 34 : 46, x: 0, y: 10 };
  plate.x = Math.max(8, Math.min(stream - plate.width / 2, width - plate.width - 8));
  const lines = [
    {
      text: whatItIs(picture),
      paint: "text",
      strong: true,
    },
    ...against && !plain ? [{ text: `“${rival}” gets ${figure(against)}`, paint: "text-3" }] : [],
  ].map((piece) => alone(piece, narrow ? 11 : 12.5));
  const aside = Math.max(...lines.map(({ width }) => width)) + 12;
  const before = plate.x - aside > LEFT;

  // The answer stands beside the title if that leaves it room, and otherwise under it.
  const room = plate.x - aside - 2 * LEFT;
  const labels = room >= 380 ? column(Math.min(room, seen - 2 * LEFT)) : whole;
  if (room < 380) plate.y = under(labels) + 6;
  const middle = plate.y + plate.height / 2 + 2;
  labels.push(
    { ...said, key: "word", x: plate.x + 20, y: middle - said.height / 2 },
    {
      ...share,
      key: "share",
      x: plate.x + 30 + said.width,
      y: middle - share.height / 2 + (plain ? 0 : 2),
    },
    ...lines.map((line, at) => ({
      ...line,
      key: `aside ${at}`,
      x: before ? plate.x - 10 - line.width : plate.x + plate.width + 10,
      y: middle - 2 + (at - lines.length / 2) * (line.height + 1),
    })).filter(({ x, width: own }) => x + own < width),
  );
  const tip = plate.y + plate.height + 3;
  return { title, labels, answer: plate, tip, bottom: Math.max(tip + 8, under(labels) + 4) };
}
