/** Edits in plain words. */

import type { ModelDescription, RunSummary, Token } from "../../api/types.ts";
import { shortName, towerOf } from "../../model/parts.ts";
import { mlpNoun } from "../../model/roles/mixture.ts";
import { withMinus } from "../../basics/numbers.ts";
import { lineText, wordText } from "../../basics/visible.ts";
import {
  type Edit,
  type Found,
  KERNEL,
  receivers,
  sublayerRole,
  switchedOff,
  type Target,
  targetOf,
} from "./edit.ts";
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

export const isAcross = (target: Omit<Found, "kind">) => sublayerRole(target) === "cross_attention";

/** The sequence that a target's tokens count in. */
export const tokensOf = ({ model, stack }: Found, run: Sequences) =>
  towerOf(model, stack).is_source ? run.source : run.tokens;

export const attentionWords = (target: Found) => `${isAcross(target) ? "cross-" : ""}attention`;

/** `head 3.1`, `encoder head 3.1` or `cross-attention head 3.1`. */
export function headWords(target: Found): string {
  const whose = isAcross(target) ? attentionWords(target) : target.stack;
  return `${whose ? `${whose} ` : ""}head ${target.block}.${target.head}`;
}

export function named(target: Found, run: Sequences): string {
  const { kind, unit, expert, query, key, token } = target;
  const tokens = tokensOf(target, run);
  if (kind === "thread") {
    const to = tokenAt(isAcross(target) ? run.source : tokens, key!);
    return `${headWords(target)}'s thread from ${tokenAt(tokens, query!)} to ${to}`;
  }
  const block = blockWords(target);
  const whole = {
    head: headWords(target),
    unit: `unit ${unit} of ${block}`,
    expert: `expert ${expert} of ${block}`,
    attention: `${block}'s ${attentionWords(target)}`,
    mlp: `${block}'s ${mlpNoun(target)}`,
    block,
    stream: `the stream into ${block}`,
  }[kind];
  return token === undefined ? whole : `${whole} at ${tokenAt(tokens, token)}`;
}

/** A patch's token may count from the end, which pairs it with the second prompt's by that end. */
function placed(model: ModelDescription, edit: Edit, run: Sequences) {
  const back = edit.kind === "patch" && edit.index.match(/^-\d+(?=,|$)/)?.[0];
  const target = targetOf(model, back ? { ...edit, index: edit.index.replace(back, "0") } : edit);
  if (!back || !target) return target;
  const tokens = tokensOf(target, run);
  const token = (tokens === run.tokens && edit.length || tokens.length) + Number(back);
  return target.token === 0 && token >= 0 ? { ...target, token } : null;
}

/** Which token of its second prompt a patch at one token reads. */
export function takenFrom(model: ModelDescription, edit: Edit, second: Sequences): string | null {
  const read = placed(model, { ...edit, length: undefined }, second);
  return read?.token === undefined ? null : tokenAt(tokensOf(read, second), edit.at ?? read.token);
}

const OF_HEAD: Record<string, string> = {
  query: "queries",
  key: "keys",
  value: "values",
  pattern: "pattern",
};

/** Such as `head 9.6's queries`. `null` for any other slice. */
function ofHead(model: ModelDescription, { name, index }: Pick<Edit, "name" | "index">) {
  const part = model.parts.find((part) => part.name === name);
  const at = part?.axes.findIndex((axis) => axis.endsWith("head")) ?? -1;
  const head = Number(index.split(",")[at]);
  if (!part || !OF_HEAD[part.role] || index !== `${at ? ":," : ""}${head}`) return null;
  const { stack, sublayer } = part;
  const words = headWords({ kind: "head", model, stack, block: part.block!, sublayer, head });
  const shared = model.sizes[part.axes[at]] < model.sizes.head;
  return `${shared ? words.replace("head", "shared head") : words}'s ${OF_HEAD[part.role]}`;
}

export function sliceWords(
  model: ModelDescription,
  slice: Pick<Edit, "name" | "index">,
  run: Sequences,
  target = targetOf(model, slice),
): string {
  const { name, index } = slice;
  return target ? named(target, run) : ofHead(model, slice) ?? (index ? `${name}[${index}]` : name);
}

/** Where a path ends. */
export const receiverWords = (model: ModelDescription, to: string, run: Sequences) =>
  receivers(to).map((each) => each.name === "logits" ? "the logits" : sliceWords(model, each, run))
    .join(" and ");

function described(model: ModelDescription, edit: Edit, run: Sequences): Entry {
  const { kind, name, value, source, baseline, to, held } = edit;
  if (held === KERNEL) {
    const words = `Your kernel's error in ${shortName(name)}`;
    return { edits: [edit], words, from: "added to the reference" };
  }
  const amount = held || Array.isArray(value) ? "an array" : withMinus(value!);
  const target = placed(model, edit, run);
  const plain = sliceWords(model, edit, run, target);
  const what = target?.kind === "expert" ? `the score of ${plain}` : plain;
  const off = !target || ["stream", "expert"].includes(target.kind) ? "Zero" : "Switch off";
  const words = {
    zero: `${target?.kind === "thread" ? "Cut" : off} ${what}`,
    scale: `Scale ${what} by ${amount}`,
    set: `Set ${what} to ${amount}`,
    add: `Add ${amount} to ${what}`,
    patch: `Patch ${what}`,
    steer: `Steer ${what}`,
    mean: `Average ${what}`,
    noise: `Add noise to ${what}`,
    ban: `Switch off ${plain}`,
    force: `Force ${plain}`,
  }[kind];
  const from = held
    ? "made in Python"
    : kind === "steer"
    ? `toward ${quoted(source)}, away from ${quoted(baseline)}`
    : kind === "patch"
    ? `from ${[edit.model, source !== undefined && quoted(source)].filter(Boolean).join(" on ")}`
    : undefined;
  const path = to ? `, only into ${receiverWords(model, to, run)}` : "";
  return { edits: [edit], words: words + path, from };
}

/** A thread is patched by cutting it, and adding to its head what it carries in another run. */
function patchedThread(
  model: ModelDescription,
  [cut, added]: Edit[],
  run: Sequences,
): Entry | null {
  const thread = cut.kind === "zero" && targetOf(model, cut);
  if (!thread || thread.kind !== "thread" || added?.kind !== "add") return null;
  const [{ name }] = switchedOff({ ...thread, kind: "head" });
  const same = added.name === name && added.index === `${thread.query},${thread.head}`;
  return same && Array.isArray(added.value)
    ? { edits: [cut, added], words: `Patch ${named(thread, run)}`, from: "with fixed values" }
    : null;
}

export function entries(model: ModelDescription, edits: Edit[], run: Sequences): Entry[] {
  const listed: Entry[] = [];
  for (let at = 0; at < edits.length; at += listed.at(-1)!.edits.length) {
    const target = targetOf(model, edits[at]);
    const off = target ? switchedOff({ ...target, kind: "block" }) : [];
    const own = edits.slice(at, at + off.length);
    listed.push(
      target && spelled(own) === spelled(off)
        ? { edits: own, words: `Switch off ${blockWords(target)}` }
        : patchedThread(model, edits.slice(at), run) ?? described(model, edits[at], run),
    );
  }
  return listed;
}
