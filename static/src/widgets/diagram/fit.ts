/** Fitting words into the room that they have, without measuring them. */

const SMALLEST = 9;
export const NARROWEST = 0.78;

/** Inter's advance widths, roughly, in ems. */
function advance(character: string): number {
  if (/[iljI.,:;'!|·\s]/.test(character)) return 0.28;
  if (/[tfr()“”]/.test(character)) return 0.39;
  if (/[mwMW%…]/.test(character)) return 0.9;
  if (/[A-Z]/.test(character)) return 0.68;
  return character.codePointAt(0)! > 0x2e00 ? 1.1 : 0.59;
}

export const emsOf = (text: string) =>
  [...text].reduce((ems, character) => ems + advance(character), 0);

/** Smaller first, then narrower, then shortened with an ellipsis. */
export function fitText(whole: string, wanted: number, room: number) {
  const size = Math.min(Math.max(room / emsOf(whole), SMALLEST), wanted);
  const kept = [...whole];
  let text = whole;
  while (kept.length > 1 && emsOf(text) * size * NARROWEST > room) {
    kept.pop();
    text = `${kept.join("")}…`;
  }
  return { text, size, squeeze: Math.min(1, room / emsOf(text) / size) };
}
