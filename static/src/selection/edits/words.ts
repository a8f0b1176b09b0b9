/** Edits in plain words. */

import type { RunSummary, Token } from "../../api/types.ts";
import { withMinus } from "../../basics/numbers.ts";
import { lineText, wordText } from "../../basics/visible.ts";
import { type Edit, KERNEL, switchedOff, type Target, targetOf } from "./edit.ts";
import { spelled } from "./link.ts";

/** One line of the list. Switching off a block takes an edit for each sub-layer. */
export interface Entry {
  edits: Edit[];
  words: string;
  /** The prompts that it takes values from. */
  from?: string;
}

const quoted = (text = "") => `“${lineText(text)}”`;

function tokenAt(tokens: Token[], position: number): string {
  const token = tokens[position];
  return token ? `“${wordText(token.text)}”\u00a0(${position})` : `position ${position}`;
}

type Sequences = Pick<RunSummary, "tokens" | "source">;

/** `block 3`, or `encoder block 3`. */
export const blockWords = ({ stack, block }: Pick<Target, "stack" | "block">) =>
  `${stack ? `${stack} ` : ""}block ${block}`;

/** `head 3.1`, `encoder head 3.1` or `cross-attention head 3.1`. */
export function headWords({ stack, block, sublayer, head }: Omit<Target, "kind">): string {
  const whose = sublayer === "cross_attn" ? "cross-attention " : stack ? `${stack} ` : "";
  return `${whose}head ${block}.${head}`;
}

export function named(target: Target & { token?: number }, run: Sequences): string {
  const { kind, stack, sublayer, unit, query, key, token } = target;
  const [tokens, cross] = [
    stack === "encoder" ? run.source : run.tokens,
    sublayer === "cross_attn",
  ];
  if (kind === "thread") {
    const [from, to] = [tokenAt(tokens, query!), tokenAt(cross ? run.source : tokens, key!)];
    return `${headWords(target)}'s thread from ${from} to ${to}`;
  }
  const block = blockWords(target);
  const whole = {
    head: headWords(target),
    unit: `unit ${unit} of ${block}`,
    attention: `${block}'s ${cross ? "cross-" : ""}attention`,
    mlp: `${block}'s MLP`,
    block,
    stream: `the stream into ${block}`,
  }[kind];
  return token === undefined ? whole : `${whole} at ${tokenAt(tokens, token)}`;
}

/** A patch's token may count from the end, which pairs it with the second prompt's by that end. */
function placed(edit: Edit, run: Sequences) {
  const back = edit.kind === "patch" && edit.index.match(/^-\d+(?=,|$)/)?.[0];
  const target = targetOf(back ? { ...edit, index: edit.index.replace(back, "0") } : edit);
  if (!back || !target) return target;
  const length = target.stack === "encoder" ? run.source.length : edit.length ?? run.tokens.length;
  const token = length + Number(back);
  return target.token === 0 && token >= 0 ? { ...target, token } : null;
}

/** Which token of its second prompt a patch at one token reads. */
export function takenFrom(edit: Edit, run: Sequences, second: Sequences): string | null {
  const own = placed(edit, run);
  const token = placed({ ...edit, length: undefined }, second)?.token;
  if (own?.token === undefined || token === undefined) return null;
  return tokenAt(own.stack === "encoder" ? second.source : second.tokens, token);
}

function described(edit: Edit, run: Sequences): Entry {
  const { kind, name, index, value, source, baseline, held } = edit;
  if (held === KERNEL) {
    const words = `Your kernel's error in ${name.replace("blocks.0.", "")}`;
    return { edits: [edit], words, from: "added to the reference" };
  }
  const amount = held ? "an array" : withMinus(value!);
  const target = placed(edit, run);
  const what = target ? named(target, run) : index ? `${name}[${index}]` : name;
  const off = !target || target.kind === "stream" ? "Zero" : "Switch off";
  const words = {
    zero: `${target?.kind === "thread" ? "Cut" : off} ${what}`,
    scale: `Scale ${what} by ${amount}`,
    set: `Set ${what} to ${amount}`,
    add: `Add ${amount} to ${what}`,
    patch: `Patch ${what}`,
    steer: `Steer ${what}`,
  }[kind];
  const from = held
    ? "made in Python"
    : kind === "steer"
    ? `toward ${quoted(source)}, away from ${quoted(baseline)}`
    : kind === "patch"
    ? `from ${quoted(source)}`
    : undefined;
  return { edits: [edit], words, from };
}

export function entries(edits: Edit[], run: Sequences): Entry[] {
  const listed: Entry[] = [];
  for (let at = 0; at < edits.length; at += listed.at(-1)!.edits.length) {
    const target = targetOf(edits[at]);
    const off = target ? switchedOff({ ...target, kind: "block" }) : [];
    const own = edits.slice(at, at + off.length);
    listed.push(
      target && spelled(own) === spelled(off)
        ? { edits: own, words: `Switch off ${blockWords(target)}` }
        : described(edits[at], run),
    );
  }
  return listed;
}
