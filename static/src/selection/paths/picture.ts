/** What the whole model's view shows, for the drawing and the panel alike. */

import { batch, computed } from "@preact/signals";
import { predicts, shortName } from "../../model/parts.ts";
import { routerIn } from "../../model/roles/mixture.ts";
import { follow, showBlock } from "../actions.ts";
import type { Edit } from "../edits/edit.ts";
import { toggle } from "../edits/state.ts";
import { mode, pairedKey, tab } from "../inspector.ts";
import { focus, trueScale } from "../scene.ts";
import * as selection from "../selection.ts";
import { shown } from "../shown.ts";
import { against, toward } from "../trace/state.ts";
import { chosenThread, rankedBy, threadCount, wholeModel } from "./link.ts";
import { type Found, found } from "./measuring.ts";
import {
  cellOf,
  isAt,
  keyOf,
  type Mlp,
  mlpsThatMatter,
  pathThrough,
  strongest,
  type Thread,
  toParking,
} from "./threads.ts";
import { threadWords } from "./words.ts";
import { isBare } from "../../model/task.ts";

export interface Step {
  thread: Thread;
  /** From 1, at the bottom. */
  number: number;
  sentence: string;
}

/** Its threads are the very objects of `answer.threads`. `shown` is that answer's, even when stale. */
export interface Picture extends Found {
  /** The strongest, as many as the slider asks for. */
  threads: Thread[];
  /** Those to where idle heads park are left out. */
  hides: boolean;
  /** Those of the path that are not among them. */
  links: Thread[];
  mlps: Mlp[];
  selected: Thread | null;
  /** Through the selected one. */
  path: Step[];
  /** In focus: the threads and the answer, with no MLP, no path and no other number. */
  plain: boolean;
}

/** Left to itself, the page selects the thread that helps most. */
function selectedIn({ answer, shown: { recipe } }: Found, threads: Thread[]): Thread | null {
  const chosen = chosenThread.value;
  if (chosen === "none") return null;
  if (chosen) {
    const own = answer.threads.find((thread) => keyOf(cellOf(thread)) === keyOf(chosen));
    const edited = recipe.edits?.some((edit) => isAt(edit, chosen));
    if (edited || own) return edited ? null : own!;
  }
  const awake = threads.filter(({ parked }) => !parked);
  return awake.find(({ effect }) => effect! > 0) ?? awake[0] ?? threads[0] ?? null;
}

export const picture = computed((): Picture | null => {
  if (!found.value) return null;
  const { answer, shown: { model, run } } = found.value;
  const others = answer.threads.filter((thread) => !toParking({ model, run }, thread));
  const hides = answer.mode === "attention" && selection.firstToken.value !== "full" &&
    others.length > 0 && others.length < answer.threads.length;
  const threads = strongest(hides ? { ...answer, threads: others } : answer, threadCount.value);
  const selected = selectedIn(found.value, threads);
  const plain = focus.value;
  const along = !selected ? [] : plain ? [selected] : pathThrough(model, answer, selected);
  return {
    ...found.value,
    threads,
    hides,
    links: along.filter((thread) => !threads.includes(thread)),
    plain,
    mlps: plain ? [] : mlpsThatMatter(answer),
    selected,
    path: along.map((thread, at) => ({
      thread,
      number: at + 1,
      sentence: threadWords(run, thread),
    })),
  };
});

export function showWholeModel(on: boolean): void {
  batch(() => {
    const lit = picture.value?.selected;
    if (!on && lit && lit.stack === shown.value?.stack) selection.block.value ??= lit.block;
    wholeModel.value = on;
    if (on) mode.value = "about";
    const model = shown.value?.model;
    if (on && model && !predicts(model) && !isBare(model)) rankedBy.value = "attention";
  });
}

/** `null` selects none. The rail follows, unless that would change the followed token. */
export function selectThread(thread: Thread | null): void {
  batch(() => {
    chosenThread.value = thread ? cellOf(thread) : "none";
    if (thread && thread.stack === shown.value?.stack) selection.block.value = thread.block;
    if (thread) mode.value = "about";
  });
}

/** The pair stays, so that the gap after the cut is the same gap. */
export function cutThreads({ answer }: Picture, threads: Thread[]): void {
  const made = threads.flatMap(({ edits }) => edits).map((
    { kind, name, index = "", value },
  ): Edit => ({ kind, name, index, ...value != null && { value: value as number[] } }));
  batch(() => {
    if (answer.toward) {
      [toward.value, against.value] = [answer.toward.id, answer.against?.id ?? "none"];
    }
    if (threads.length === 1) chosenThread.value = cellOf(threads[0]);
    toggle(made);
  });
}

/** Leave for the block's view: on a thread's head and tokens, or on what an MLP writes. */
export function openBlock(
  own: Pick<Mlp, "name" | "stack" | "block" | "token"> & Partial<Pick<Thread, "head" | "source">>,
): void {
  const { name, stack, block, token } = own;
  batch(() => {
    showBlock(stack, block);
    if (stack !== shown.value!.stack || token !== shown.value!.position) follow(stack, token);
    const router = "head" in own
      ? undefined
      : routerIn({ model: shown.value!.model, stack, block });
    selection.part.value = router?.short ?? shortName(name);
    if ("head" in own) [selection.head.value, pairedKey.value] = [own.head!, own.source ?? null];
    [wholeModel.value, trueScale.value, mode.value, tab.value] = [false, false, "about", null];
    [selection.full.value, selection.pane.value] = [null, "stage"];
  });
}
