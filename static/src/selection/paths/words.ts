/** Tokens, threads and effects, as the whole model's sentences name them. */

import type { RunSummary, Token } from "../../api/types.ts";
import { capitalised, shortWord, visibleText, wordText } from "../../basics/visible.ts";
import type { Paths, Thread } from "./threads.ts";

const ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split(" ");
const MOST_LETTERS = 20;

/** Part of a character is named for that character. */
const spelt = ({ text, character, start, stop }: Token, at: number) =>
  character === null
    ? shortWord(text, MOST_LETTERS)
    : `${wordText(character)} ${at - start + 1}/${stop - start}`;

/** A token's word, and what tells it from others that read the same: a place before, or after. */
export function apart(tokens: Token[], at: number) {
  const word = spelt(tokens[at], at);
  const alike = tokens.flatMap((token, own) => spelt(token, own) === word ? [own] : []);
  const ordinal = at === tokens.length - 1 ? "last" : ORDINALS[alike.indexOf(at)];
  if (alike.length === 1) return { word, before: "", after: "" };
  return { word, before: ordinal ? `${ordinal} ` : "", after: ordinal ? "" : ` at ${at}` };
}

function quoted(tokens: Token[], at: number): string {
  const { word, before, after } = apart(tokens, at);
  return `${before}“${word}”${after}`.replace(/^(?!“)/, "the ");
}

/** `“went”`, `the second “John”` or `the source's “house”`. */
export const tokenWords = (run: RunSummary, at: number, inSource: boolean) =>
  inSource ? quoted(run.source, at).replace(/^(the )?/, "the source's ") : quoted(run.tokens, at);

export const looksInSource = ({ from_encoder }: Thread) => from_encoder;

export const crosses = ({ from_encoder, stack }: Thread) => from_encoder && stack !== "encoder";

/** The token that looks, or at which an MLP writes. */
export const looker = (run: RunSummary, { token, stack }: Pick<Thread, "token" | "stack">) =>
  tokenWords(run, token, stack === "encoder");

export const lookedAt = (run: RunSummary, thread: Thread) =>
  tokenWords(run, thread.source, looksInSource(thread));

/** `The last “to” looks at the second “John”`, with no full stop. */
export function threadWords(run: RunSummary, thread: Thread): string {
  const verb = thread.parked ? "is parked on" : "looks at";
  if (thread.stack === "encoder") {
    const [token, source] = [thread.token, thread.source].map((at) => quoted(run.source, at));
    return `In the source, ${token} ${verb} ${source}`;
  }
  return capitalised(`${looker(run, thread)} ${verb} ${lookedAt(run, thread)}`);
}

/** `8.10`. With two towers: `E 3.1` in the encoder, and `X 3.1` for cross-attention. */
export const headNumber = ({ stack, from_encoder, block, head }: Thread) =>
  `${stack === "encoder" ? "E " : from_encoder ? "X " : ""}${block}.${head}`;

/** The word and its rival. Their spaces show if nothing else tells them apart. */
export function pairWords({ toward, against }: Paths): [word: string, rival: string | null] {
  const [word, rival] = [toward?.text ?? "", against?.text];
  if (rival === undefined) return [wordText(word), null];
  const spell = wordText(word) === wordText(rival) ? visibleText : wordText;
  return [spell(word), spell(rival)];
}

/** In a list or a heading, only what is not letters needs its quotes. */
export const bare = (word: string) => /^[\p{L}\p{N}]+$/u.test(word) ? word : `“${word}”`;

/** What is measured. */
export const measureWords = ({ against, toward }: Paths) =>
  against ? "the gap" : toward?.probability === null ? "its value" : "its log-probability";

/** Two decimals, or two digits where those would hide it. */
export function size(value: number): string {
  const own = Math.abs(value);
  return own >= 0.0095 || !own ? own.toFixed(2) : own.toPrecision(1);
}

export const valueWords = (value: number) => (value < 0 ? "−" : "") + size(value);

/** `+0.59`, or `≈ +0.61` while it is an estimate. */
export function effectWords({ effect, measured }: Pick<Thread, "effect" | "measured">): string {
  if (effect === null) return "not finite";
  return `${measured ? "" : "≈ "}${effect > 0 ? "+" : ""}${valueWords(effect)}`;
}
