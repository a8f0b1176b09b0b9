/** Fitting a label into the room that it has. */

const SMALLEST = 9;

/** Inter's advance widths, roughly, in ems. */
function advance(character: string): number {
  if (/[iljI.,:;'!|·\s]/.test(character)) return 0.28;
  if (/[tfr()“”]/.test(character)) return 0.39;
  if (/[mwMW%…]/.test(character)) return 0.9;
  if (/[A-Z]/.test(character)) return 0.68;
  return character.codePointAt(0)! > 0x2e00 ? 1.1 : 0.59;
}

export const widthOf = (text: string, size: number) =>
  [...text].reduce((width, character) => width + advance(character), 0) * size;

/** Smaller first, then shortened with an ellipsis. */
export function fitText(text: string, size: number, room: number) {
  const fitting = room / widthOf(text, 1);
  const least = Math.min(size, SMALLEST);
  if (fitting >= least) return { text, size: Math.min(size, fitting) };
  const kept = [...text];
  while (kept.length > 1 && widthOf(`${kept.join("")}…`, least) > room) kept.pop();
  return { text: kept.length < [...text].length ? `${kept.join("")}…` : text, size: least };
}
