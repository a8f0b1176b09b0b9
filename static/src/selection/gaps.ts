/** Masks in a text: putting one in a word's place, and taking it out again. */

/** The prompt and its pair, and the word under each of their masks. A typed mask has "". */
export interface Gapped {
  texts: string[];
  hidden: string[];
}

/** A token's characters in one of the texts. */
export interface Stretch {
  text: number;
  start: number;
  stop: number;
}

const count = (text: string, mask: string) => text.split(mask).length - 1;

/** A list that does not fit the masks is of another text. */
export function wordsUnder({ texts, hidden }: Gapped, mask: string): string[] {
  const length = count(texts.join("\n"), mask);
  return hidden.length === length ? hidden : Array(length).fill("");
}

/** How many masks come before this place. */
export const masksBefore = ({ texts }: Gapped, { text, start }: Stretch, mask: string) =>
  count([...texts.slice(0, text), [...texts[text]].slice(0, start).join("")].join("\n"), mask);

/** Put a mask in place of these characters, less any spaces around them, or a word in a mask's. */
export function swapped(gapped: Gapped, at: Stretch, mask: string, word?: string): Gapped {
  const letters = [...gapped.texts[at.text]];
  const [before, own, after] = [[0, at.start], [at.start, at.stop], [at.stop]]
    .map((range) => letters.slice(...range).join(""));
  const [hidden, rank] = [wordsUnder(gapped, mask), masksBefore(gapped, at, mask)];
  const text = before + own.replace(own.trim(), () => word ?? mask) + after;
  return {
    texts: gapped.texts.with(at.text, text),
    hidden: word === undefined ? hidden.toSpliced(rank, 0, own.trim()) : hidden.toSpliced(rank, 1),
  };
}

/** For a model with another mask. Where it has none, the hidden words come back. */
export function respelled(gapped: Gapped, from: string, to: string | null): Gapped {
  const left = [...wordsUnder(gapped, from)];
  return {
    texts: gapped.texts.map((text) => text.replaceAll(from, () => to ?? (left.shift() || from))),
    hidden: to ? gapped.hidden : [],
  };
}

/** In these scripts no space parts the words, so each token stands alone. */
const JOINS = /^(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}])[\p{L}\p{M}\p{N}]$/u;

/** The first and last token of the word that holds this one. A piece alone would be split anew. */
export function wordAround(text: string, offsets: number[][], at: number): [number, number] {
  const letters = [...text];
  const joined = (left: number) => {
    const [[, stop], [start]] = [offsets[left] ?? [], offsets[left + 1] ?? []];
    // The pieces of one character share its offsets.
    return start < stop ||
      start === stop && [stop - 1, stop].every((own) => JOINS.test(letters[own] ?? ""));
  };
  let [first, last] = [at, at];
  while (joined(first - 1)) first--;
  while (joined(last)) last++;
  return [first, last];
}
