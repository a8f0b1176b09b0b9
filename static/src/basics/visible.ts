/** Token text for display: nothing invisible, and nothing that reorders its neighbours. */

const SIGNS: Record<string, string> = { " ": " ", "\n": "↵", "\t": "⇥", "\r": "\\r" };
const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

function escaped(character: string): string {
  const code = character.codePointAt(0)!;
  const hex = code.toString(16).toUpperCase();
  return code < 0x80 ? `\\x${hex.padStart(2, "0")}` : `U+${hex.padStart(4, "0")}`;
}

export function visibleText(text: string): string {
  if (text === "") return "∅";
  const visible = lineText(text).replaceAll(" ", "␣").replace(/^\p{M}/u, "◌$&");
  // Between these two, right-to-left text cannot swap places with what stands beside it.
  return RIGHT_TO_LEFT.test(visible) ? `\u2066${visible}\u2069` : visible;
}

/** As `visibleText`, less the single space that leads a word. For labels and running text. */
export function wordText(text: string): string {
  return visibleText(text.replace(/^ (?=\S)/, ""));
}

/** For a piece of a sentence: spaces stay spaces, and letters join their neighbours. */
export function lineText(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Cf}\p{Z}]/gu,
    (character) => SIGNS[character] ?? escaped(character),
  );
}

/** As `wordText`, in at most so many letters. */
export function shortWord(text: string, most: number): string {
  const letters = [...wordText(text)];
  return (letters.length > most ? [...letters.slice(0, most - 1), "…"] : letters).join("");
}

export const capitalised = (text: string) => text[0].toUpperCase() + text.slice(1);
