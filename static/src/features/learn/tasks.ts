/** What each task asks, and its right answer after a prompt. */

import { upTo } from "../../basics/arrays.ts";

/** A stretch of the prompt, which a bracket names. */
export interface Stretch {
  start: number;
  stop: number;
  name: string;
}

export interface Marking {
  right: string | null;
  /** The first letter whose guess the task can mark. */
  firstMarked: number;
  stretches: Stretch[];
}

const UNMARKED: Marking = { right: null, firstMarked: 0, stretches: [] };

/** The longest ending that has occurred before says what follows, unless its copies disagree. */
function markRepeat(letters: string[]): Marking {
  const end = letters.length;
  const shared = upTo(end).map((next) => {
    let count = 0;
    while (count < next && letters[next - 1 - count] === letters[end - 1 - count]) count++;
    return count;
  });
  const longest = Math.max(...shared);
  const nexts = upTo(end).filter((next) => shared[next] === longest);
  if (!longest || new Set(nexts.map((next) => letters[next])).size > 1) return UNMARKED;
  const start = nexts.at(-1)! - longest;
  const again = end - longest;
  return {
    right: letters[nexts[0]],
    firstMarked: again,
    stretches: [{ start, stop: again, name: "once" }, {
      start: again,
      stop: end + 1,
      name: "and again",
    }],
  };
}

function markSort(letters: string[]): Marking {
  const arrow = letters.indexOf(">");
  const [whole, begun] = [[...letters.slice(0, arrow).sort(), "."], letters.slice(arrow + 1)];
  if (arrow < 1 || begun.some((letter, at) => letter !== whole[at])) return UNMARKED;
  return {
    right: whole[begun.length] ?? null,
    firstMarked: arrow,
    stretches: [
      { start: 0, stop: arrow, name: "jumbled" },
      { start: arrow + 1, stop: letters.length + 1, name: "in order" },
    ],
  };
}

export const TASKS = {
  repeat: {
    name: "Continue a repeat",
    about:
      "A tiny Llama starts from random weights, and learns to guess the next letter of a repeat.",
    title: "Watch a blur become a circuit",
    lead: "See whether the threads line up as the loss falls.",
    idle: "Grey: nothing to copy yet",
    mark: markRepeat,
  },
  sort: {
    name: "Sort letters",
    about: "A tiny Llama starts from random weights, and learns to put letters in order after “>”.",
    title: "Watch it learn the alphabet",
    lead: "Nothing tells it the order. It sees only examples.",
    idle: "Grey: nothing to sort yet",
    mark: markSort,
  },
  text: {
    name: "Your own text",
    about:
      "A tiny Llama learns your text, letter by letter. The last tenth is held out, as a test.",
    title: "Watch it learn your text",
    lead: "Is it learning the language, or only this text?",
    idle: null,
    mark: () => UNMARKED,
  },
};
