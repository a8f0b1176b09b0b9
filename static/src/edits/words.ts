/** Edits in plain words. */

import type { Token } from "../api/types.ts";
import { lineText, wordText } from "../text/visible.ts";
import { type Edit, switchedOff, type Target, targetOf } from "./edit.ts";
import { spelled } from "./link.ts";

/** One line of the list. Switching off a block takes two edits. */
export interface Entry {
  edits: Edit[];
  words: string;
  /** The prompts that it takes values from. */
  from?: string;
}

const signed = (value?: number) => String(value).replace("-", "−");
const quoted = (text = "") => `“${lineText(text)}”`;

function tokenAt(tokens: Token[], position: number): string {
  const token = tokens[position];
  return token ? `“${wordText(token.text)}”\u00a0(${position})` : `position ${position}`;
}

export function named(target: Target & { token?: number }, tokens: Token[]): string {
  const { kind, block, head, unit, query, key, token } = target;
  if (kind === "thread") {
    const [from, to] = [query!, key!].map((position) => tokenAt(tokens, position));
    return `head ${block}.${head}'s thread from ${from} to ${to}`;
  }
  const whole = {
    head: `head ${block}.${head}`,
    unit: `unit ${unit} of block ${block}`,
    attention: `block ${block}'s attention`,
    mlp: `block ${block}'s MLP`,
    block: `block ${block}`,
    stream: `the stream into block ${block}`,
  }[kind];
  return token === undefined ? whole : `${whole} at ${tokenAt(tokens, token)}`;
}

function described(edit: Edit, tokens: Token[]): Entry {
  const { kind, name, index, value, source, baseline } = edit;
  const target = targetOf(edit);
  const what = target ? named(target, tokens) : index ? `${name}[${index}]` : name;
  const off = !target || target.kind === "stream" ? "Zero" : "Switch off";
  const words = {
    zero: `${target?.kind === "thread" ? "Cut" : off} ${what}`,
    scale: `Scale ${what} by ${signed(value)}`,
    set: `Set ${what} to ${signed(value)}`,
    add: `Add ${signed(value)} to ${what}`,
    patch: `Patch ${what}`,
    steer: `Steer ${what}`,
  }[kind];
  const from = kind === "steer"
    ? `toward ${quoted(source)}, away from ${quoted(baseline)}`
    : kind === "patch"
    ? `from ${quoted(source)}`
    : undefined;
  return { edits: [edit], words, from };
}

export function entries(edits: Edit[], tokens: Token[]): Entry[] {
  const listed: Entry[] = [];
  for (let at = 0; at < edits.length; at += listed.at(-1)!.edits.length) {
    const [both, block] = [edits.slice(at, at + 2), targetOf(edits[at])?.block];
    const wholeBlock = block !== undefined &&
      spelled(both) === spelled(switchedOff({ kind: "block", block }));
    listed.push(
      wholeBlock
        ? { edits: both, words: `Switch off block ${block}` }
        : described(edits[at], tokens),
    );
  }
  return listed;
}
