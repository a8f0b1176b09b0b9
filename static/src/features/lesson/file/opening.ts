/** A lesson's file opens on its first view, and never leaves the runs that it holds. */

import { effect, untracked } from "@preact/signals";
import { readLink, writeLink } from "../../../selection/linked.ts";
import { recipe } from "../../../selection/run.ts";
import * as selection from "../../../selection/selection.ts";
import { lesson } from "../../../selection/lesson/draft.ts";
import { isComparison } from "../../../selection/lesson/on_show.ts";
import { hasTour, openView } from "../../../selection/lesson/state.ts";
import { backend } from "../../../api/backend.ts";
import { isDesign } from "../../../api/models.ts";
import { refusal, refuse } from "../../../api/file/refusal.ts";

/** Behind an opening comparison lies the first other view, or else a compared model's blueprint. */
function start(): void {
  const { views } = lesson.value;
  const [model] = new URLSearchParams(views[0].link).get("compare")?.split(",") ?? [];
  const behind = new URLSearchParams(
    views.find(({ link }) => !isComparison(link))?.link ?? { model },
  );
  openView(views[0], hasTour.value ? { slide: "1" } : {}, behind);
}

function holdsModel(id: string): boolean {
  const choices = Object.fromEntries(new URLSearchParams(id.split("?")[1]));
  return backend.holds(isDesign(id) ? "design" : `models/${id}`, choices);
}

/** Controls that need the engine are off, but an address or a shortcut can still ask for it. */
export function keepToTheFile(): void {
  if (!backend.file) return;
  let last: URLSearchParams | undefined;
  effect(() => {
    const [link, asked] = [writeLink(), recipe.value];
    if (selection.model.value === null) return untracked(start);
    if (!asked) return;
    const isRun = "prompt" in asked || "ids" in asked;
    if (isRun ? backend.holds("runs", asked) : holdsModel(asked.model)) {
      if (String(link) !== String(last)) refusal.value = null;
      last = link;
    } else {
      untracked(() => last ? readLink(last) : start());
      refuse("A new run");
    }
  });
}
