/** What a click and a hover on the stage do to the selection. */

import { batch } from "@preact/signals";
import { cutThread } from "../../selection/edits/state.ts";
import { can } from "../../api/backend.ts";
import { expert, mode } from "../../selection/inspector.ts";
import { force, showBlock } from "../../selection/actions.ts";
import * as selection from "../../selection/selection.ts";
import { startTrace } from "../../selection/trace/state.ts";
import type { Hit } from "./drawing/pick.ts";
import type { Choice } from "./drawing/shapes.ts";
import type { Point } from "./plan/camera.ts";
import { flatHit, pointer } from "./state.ts";
import { complete, subject } from "./subject.ts";
import { writes } from "../../model/task.ts";
import { shown } from "../../selection/shown.ts";
import { canFill, fill } from "../../selection/masking.ts";

interface Held {
  shiftKey?: boolean;
  altKey?: boolean;
}

/** Shift traces and Alt cuts in any mode. A plain click does what the inspector's mode is for. */
function actionOf({ cell, thread }: Choice, { shiftKey, altKey }: Held) {
  if (thread && can("edit") && (altKey || (mode.value === "edit" && !shiftKey))) return "cut";
  return cell && can("trace") && (shiftKey || mode.value === "trace") ? "trace" : "select";
}

/** What a tooltip says can be done. */
export function hintsFor(choice: Choice): string[] {
  if (!can("trace")) return [];
  const plain = actionOf(choice, {});
  const click = (action: string, key: string) => plain === action ? "Click" : `${key}-click`;
  const { next, word, cell, thread } = choice;
  return [
    next !== undefined && plain === "select" && writes(shown.value!.model) &&
    "Click to write it next",
    word && plain === "select" && canFill(shown.value!, word) && "Click to fill the gap with it",
    cell && `${click("trace", "Shift")} to trace it`,
    thread && `${click("cut", "Alt")} to ${thread.cut ? "mend" : "cut"} it`,
  ].filter((hint) => typeof hint === "string");
}

export function choose(choice: Choice, held: Held = {}): void {
  const { part, tower, position, head, block, next, word, cell, thread } = choice;
  const action = actionOf(choice, held);
  // What is drawn may be of an earlier run, whose cells this one need not have.
  if (action !== "select" && !complete.value) return;
  if (action === "trace") return startTrace(cell!.name, cell!.index);
  if (action === "cut") {
    return cutThread(subject.value!.block, thread!.head, thread!.query, thread!.key);
  }
  batch(() => {
    if (tower) showBlock(tower, null);
    if (part !== undefined) selection.part.value = part;
    if (position !== undefined) selection.position.value = position;
    if (head !== undefined) selection.head.value = head;
    if (choice.expert !== undefined) expert.value = choice.expert;
    if (block !== undefined) selection.block.value = block;
    // The bars of an earlier selection are candidates for another place.
    if (next !== undefined && complete.value && can("write") && writes(subject.value!.model)) {
      force(next);
    }
    if (word && complete.value && canFill(shown.value!, word)) fill(word);
  });
}

/** A tile shows its token's threads. A post does not: they would move from under the pointer. */
export function pointAt(at: Point | null, under: Partial<Hit> | null): void {
  batch(() => {
    pointer.value = at;
    flatHit.value = under;
    selection.hovered.value = under?.choice?.part ? under.choice.position ?? null : null;
  });
}
