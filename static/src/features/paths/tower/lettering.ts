/** Labels as pieces of text, set into lines whose size is known before they are drawn. */

import { emsOf, fitText } from "../../../widgets/diagram/fit.ts";

export interface Piece {
  text: string;
  /** A design token. */
  paint: string;
  strong?: boolean;
  /** Its text is in a rounded box or a disc. The others are a legend's samples. */
  shape?: "tag" | "disc" | "solid" | "notched" | "wedge" | "diamond";
}

/** Pieces that stay on one line. */
export type Phrase = Piece[];

export interface Lettering {
  size: number;
  width: number;
  height: number;
  /** With their left edges and middles, from the top left corner. */
  pieces: (Piece & { x: number; y: number; width: number })[];
}

export const TAG_TYPE = 10.5;
/** Widths are reckoned and not measured, so each gets a little more. */
const SLACK = { plain: 1.01, strong: 1.06 };
const SPACE = 4.5;

function widthOf({ text, strong, shape }: Piece, size: number): number {
  // Here the figures are proportional.
  const ems = emsOf(text.replaceAll("1", "t")) + 0.045 * text.replace(/[^\d+−≈]/g, "").length;
  if (shape === "disc") return size + 6;
  if (shape && !text) return shape === "diamond" ? 12 : 18;
  return shape ? ems * TAG_TYPE + 12 : ems * size * SLACK[strong ? "strong" : "plain"];
}

export function set(phrases: Phrase[], size: number, room: number, apart = 11): Lettering {
  const line = size + (phrases.flat().some(({ shape }) => shape === "disc") ? 6 : 2.5);
  const pieces: Lettering["pieces"] = [];
  let [x, top] = [0, 0];
  for (const phrase of phrases) {
    const widths = phrase.map((piece) => widthOf(piece, size));
    if (x && x + widths.reduce((a, b) => a + SPACE + b) > room) [x, top] = [0, top + line];
    phrase.forEach((piece, at) => {
      pieces.push({ ...piece, x, y: top + line / 2, width: widths[at] });
      x += widths[at] + (at < phrase.length - 1 ? SPACE : apart);
    });
  }
  const width = Math.max(0, ...pieces.map(({ x, width }) => x + width));
  return { size, width, height: top + line, pieces };
}

export const alone = (piece: Piece, size: number) => set([[piece]], size, Infinity);

/** A sentence broken at its spaces, after a disc with its number if it has one. */
export function sentence(piece: Piece, size: number, room: number, number?: number): Lettering {
  const disc: Piece[] = number ? [{ text: `${number}`, paint: "stage", shape: "disc" }] : [];
  const within = room - (number ? size + 6 + SPACE : 0);
  const lines: string[] = [];
  for (const whole of piece.text.split(" ")) {
    const word = fitText(whole, size, within / 2).text;
    const text = `${lines.at(-1)} ${word}`;
    if (lines.length && widthOf({ ...piece, text }, size) <= within) lines[lines.length - 1] = text;
    else lines.push(word);
  }
  const phrases = lines.map((text, at) => [...at ? [] : disc, { ...piece, text }]);
  return set(phrases, size, room, Infinity);
}
