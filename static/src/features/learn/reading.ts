/** What one step's model does with a prompt, read off its patterns. */

import { indexOfLargest, mean, upTo } from "../../basics/arrays.ts";

/** One step's model, on a prompt. */
export interface Sight {
  step: number;
  letters: string[];
  alphabet: string[];
  /** For each block, its drawn head's weights: a row for each letter that looks. */
  patterns: number[][][];
  /** Of each letter of the alphabet, as the next. */
  chances: number[];
  /** Where the task has one right answer. */
  right: string | null;
  /** The first letter whose guess the task can mark. Threads from before it are grey. */
  firstMarked: number;
}

/** A thread is spoken of, and lit, once it holds more than all the letter's others together. */
export const MOSTLY = 0.5;
const [FORMING, SURE] = [1 / 3, 0.9];

export interface Look {
  query: number;
  key: number;
  weight: number;
}

export function strongestOf(pattern: number[][], query: number): Look {
  const key = indexOfLargest(pattern[query]);
  return { query, key, weight: pattern[query][key] };
}

/** For each block: the last letter's strongest thread, then that of the letter it found, and so on down. */
export function pathOf({ patterns, letters }: Sight): Look[] {
  let query = letters.length - 1;
  return patterns.toReversed().map((pattern) => {
    const look = strongestOf(pattern, query);
    if (look.weight > MOSTLY) query = look.key;
    return look;
  }).reverse();
}

export const isLit = ({ weight, query, key }: Look) => weight > MOSTLY && query !== key;

/** The letter looked at followed an earlier copy of the one that looks. */
export const copies = ({ letters }: Sight, look: Look) =>
  isLit(look) && letters[look.key - 1] === letters[look.query];

export const looksBack = (look: Look) => isLit(look) && look.key === look.query - 1;

/** The share of the letters, after the first, that look mostly at the one before. */
export function shareLookingBack(pattern: number[][]): number {
  const later = upTo(pattern.length).slice(1);
  return later.filter((query) => looksBack(strongestOf(pattern, query))).length / later.length;
}

export function answerOf({ chances, alphabet, right }: Sight) {
  const cell = indexOfLargest(chances);
  const letter = alphabet[cell];
  return { cell, letter, chance: chances[cell], isRight: right === null ? null : letter === right };
}

/** A head looks one back, a later one copies from there, and the answer is what it found. */
export function isCircuit(sight: Sight): boolean {
  const path = pathOf(sight);
  return path.some((look, block) =>
    copies(sight, look) && sight.letters[look.key] === answerOf(sight).letter &&
    path.slice(0, block).some((lower) => lower.query === look.key && looksBack(lower))
  );
}

export function stateOf(sight: Sight): string {
  if (isCircuit(sight)) return "A circuit";
  const { isRight, chance } = answerOf(sight);
  if (isRight && chance > SURE) return "Gets it right";
  // The first letters have few to choose from, so their threads are always strong.
  const later = upTo(sight.letters.length).slice(sight.letters.length >> 1);
  const forming = sight.patterns
    .some((pattern) => mean(later.map((query) => strongestOf(pattern, query).weight)) > FORMING);
  return forming || pathOf(sight).some(isLit) ? "Sharpening" : "A blur";
}

/** With room for so few, the ledge has the answer and the commonest letters, in their own order. */
export function onLedge(sight: Sight, most: number, commonest: string[]): Sight {
  const { alphabet, chances } = sight;
  if (alphabet.length <= most) return sight;
  const kept = new Set([...new Set([answerOf(sight).letter, ...commonest])].slice(0, most));
  const isKept = (_: unknown, cell: number) => kept.has(alphabet[cell]);
  return { ...sight, alphabet: alphabet.filter(isKept), chances: chances.filter(isKept) };
}
