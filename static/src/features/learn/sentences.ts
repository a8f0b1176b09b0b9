/** The words beside each deck. Each is true of the step and the prompt that are drawn. */

import { formatPercent } from "../../basics/numbers.ts";
import { visibleText } from "../../basics/visible.ts";
import {
  answerOf,
  copies,
  isLit,
  type Look,
  looksBack,
  MOSTLY,
  pathOf,
  shareLookingBack,
  type Sight,
} from "./reading.ts";

/** `asks` is the last letter or its earlier copy, and `found` a letter that the path carries. */
export type Phrase = string | { letter: string; role: "asks" | "found" | "wrong" };

export interface Sentence {
  phrases: Phrase[];
  /** It tells of something that the model has come to do. */
  learned: boolean;
}

export const quoted = (letter: string) => `“${visibleText(letter)}”`;

export const plainly = ({ phrases }: Sentence) =>
  phrases.map((phrase) => typeof phrase === "string" ? phrase : quoted(phrase.letter)).join("");

/** Rounding never makes a chance look certain, or impossible. */
export const percent = (share: number) =>
  share > 0.99 && share < 1 ? "99%" : share > 0 && share < 0.01 ? "<1%" : formatPercent(share, 0);

const learned = (...phrases: Phrase[]) => ({ phrases, learned: true });
const notYet = (...phrases: Phrase[]) => ({ phrases, learned: false });

export function aboutBlock(sight: Sight, block: number, look: Look): Sentence {
  const { letters, patterns } = sight;
  const [from, to] = [look.query, look.key].map((at): Phrase => ({
    letter: letters[at],
    role: letters[at] === letters.at(-1) ? "asks" : "found",
  }));
  const who = look.query === letters.length - 1 ? ["The last ", from] : [from];
  if (look.weight <= MOSTLY) {
    return notYet(...who, ` divides its look. The largest share is ${percent(look.weight)}.`);
  }
  if (!isLit(look)) return notYet(...who, " looks mostly at itself.");
  if (copies(sight, look)) {
    return learned(...who, " looks at the ", to, " that followed the earlier ", from, ".");
  }
  const share = shareLookingBack(patterns[block]);
  if (looksBack(look) && share > 0.5) {
    const all = share === 1 ? "Every letter looks" : "Most letters look";
    return learned(`${all} at the one before, so `, from, " looks at ", to, ".");
  }
  return learned(...who, " looks mostly at ", to, `, with ${percent(look.weight)}.`);
}

export function aboutAnswer(sight: Sight): Sentence {
  const { letter, isRight, chance } = answerOf(sight);
  const top = pathOf(sight).at(-1)!;
  const follows = copies(sight, top) && sight.letters[top.key] === letter;
  const verb = follows ? "So it says " : chance > MOSTLY ? "It says " : "It guesses ";
  if (isRight === false) {
    const right = { letter: sight.right!, role: "found" as const };
    return notYet(verb, { letter, role: "wrong" }, ", but ", right, " is right.");
  }
  const ending = isRight ? ", which is right." : ".";
  return (isRight || chance > MOSTLY ? learned : notYet)(verb, { letter, role: "found" }, ending);
}
