/** Which of an answer's threads are on show, and the rule that joins some of them into a path. */

import type { ModelDescription, RunSummary, Schemas } from "../../api/types.ts";
import type { Cell } from "../../model/cells.ts";
import { towerOf } from "../../model/parts.ts";

export type Paths = Schemas["PathsResult"];
export type Thread = Schemas["ThreadEffect"];
export type Mlp = Schemas["MlpEffect"];

/** A path goes on by threads that are at least this share of the selected one's size. */
export const FAINTEST_LINK = 0.1;
/** Under this share of the strongest one's effect, a thread is only clutter. */
const FAINTEST = 0.001;
const MOST_MLPS = 4;
/** An MLP matters if it does this share of what the strongest thread does. */
const FAINTEST_MLP = 0.5;

/** Its effect's size, or with none, its attention weight. */
export const strength = (own: Thread | Mlp) =>
  Math.abs(own.effect ?? ("weight" in own ? own.weight : 0) ?? 0);

export const cellOf = ({ name, head, token, source }: Thread): Cell => ({
  name,
  index: [head, token, source],
});

/** The same from one answer to the next. */
export const keyOf = ({ name, index }: Cell) => `${name}*${index}`;

/** Whether an edit is of this cell alone. */
export const isAt = ({ name, index }: { name: string; index?: string }, cell: Cell) =>
  `${name}*${index}` === keyOf(cell);

/** Under a mask, idle heads park on the first token, and so weigh it most in nearly every block. */
export const toFirstToken = ({ parts }: ModelDescription, { name, source }: Thread) =>
  source === 0 && !!parts.find((part) => part.name === name)?.mask;

/** Or to one of an encoder's markers, where its idle heads park instead. */
export const toParking = (
  { model, run }: { model: ModelDescription; run: RunSummary },
  thread: Thread,
) => toFirstToken(model, thread) || !towerOf(model).causal && !!run.special?.[thread.source];

/** By attention, every block gets one before any gets a second. */
export function strongest({ mode, threads }: Paths, count: number): Thread[] {
  if (mode === "effect") {
    const least = FAINTEST * Math.max(0, ...threads.map(strength));
    return threads.filter((own) => own.effect && strength(own) >= least).slice(0, count);
  }
  const blocks = [...Map.groupBy(threads, ({ name }) => name).values()];
  const ranked = blocks.flatMap((own) => own.map((thread, rank) => ({ thread, rank })));
  const kept = ranked.sort((a, b) => a.rank - b.rank || strength(b.thread) - strength(a.thread))
    .slice(0, Math.max(count, blocks.length));
  return threads.filter((own) => kept.some(({ thread }) => thread === own));
}

export function mlpsThatMatter({ threads, mlps }: Paths): Mlp[] {
  const least = FAINTEST_MLP * Math.max(0, ...threads.map(strength));
  return mlps.filter((mlp) => mlp.effect && strength(mlp) >= least).slice(0, MOST_MLPS);
}

/** Whether `upper` looks at the token at which `lower` arrives. */
const meet = (lower: Thread, upper: Thread) =>
  lower.token === upper.source && upper.from_encoder === (lower.stack === "encoder");

/**
 * From the lowest thread to the highest. Under each is the strongest that arrives at its source
 * earlier. Over each is the strongest that leaves its token later, and leads to the followed
 * token if any does.
 */
export function pathThrough({ parts }: ModelDescription, answer: Paths, selected: Thread) {
  if (answer.mode !== "effect") return [selected];
  const height = ({ name }: Thread) => parts.findIndex((part) => part.name === name);
  const links = answer.threads
    .filter((own) => own.effect && !own.parked)
    .filter((own) => strength(own) >= FAINTEST_LINK * strength(selected))
    .sort((a, b) => strength(b) - strength(a));
  const joined = (lower: Thread, upper: Thread) =>
    meet(lower, upper) && height(lower) < height(upper);
  const below = (upper: Thread): Thread[] => {
    const lower = !upper.parked && links.find((own) => joined(own, upper));
    return lower ? [...below(lower), lower] : [];
  };
  const onward = new Map<Thread, Thread[]>();
  const above = (lower: Thread): Thread[] => {
    if (!onward.has(lower) && !arrives(answer, lower)) {
      const ways = links.filter((own) => joined(lower, own)).map((own) => [own, ...above(own)]);
      onward.set(lower, ways.find((way) => arrives(answer, way.at(-1)!)) ?? ways[0] ?? []);
    }
    return onward.get(lower) ?? [];
  };
  return [...below(selected), selected, ...above(selected)];
}

/** It ends on the followed token, whose own stream goes on to the answer. */
export const arrives = ({ position }: Paths, { stack, token }: Thread | Mlp) =>
  stack !== "encoder" && token === position;
