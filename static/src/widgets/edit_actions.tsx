/** The buttons that edit one thing, for wherever that thing is shown. */

import { batch } from "@preact/signals";
import { mlpNoun, routerIn } from "../model/roles/mixture.ts";
import { Icon } from "./controls/icon.tsx";
import { Needs } from "./needs.tsx";
import { expert, mode, pairedKey, unit } from "../selection/inspector.ts";
import { pane } from "../selection/selection.ts";
import { showBlock } from "../selection/actions.ts";
import { shown } from "../selection/shown.ts";
import { type Edit, switchedOff, type Target } from "../selection/edits/edit.ts";
import { inForce, toggle, tool, type TOOLS } from "../selection/edits/state.ts";
import { attentionWords, blockWords, headWords } from "../selection/edits/words.ts";
import { isBare } from "../model/task.ts";

export function openEditor(at: typeof TOOLS[number] = tool.value): void {
  batch(() => {
    mode.value = "edit";
    tool.value = at;
    pane.value = "inspector";
  });
}

/** Pressed while these edits are in force. */
export function EditToggle(
  { edits, onPress, children }: { edits: Edit[]; onPress?(): void; children: string },
) {
  const made = inForce(edits);
  return (
    <button
      type="button"
      class="button small edit-toggle"
      aria-pressed={made}
      title={made ? "Press again to undo it" : undefined}
      onClick={onPress ?? (() => toggle(edits))}
    >
      <Icon name={made ? "check" : ["zero", "ban"].includes(edits[0].kind) ? "off" : "right"} />
      {children}
    </button>
  );
}

/** The strongest unit or thread is the one shown until one is chosen, and off it is the weakest. */
function holdOn(target: Target): void {
  if (target.kind === "unit") unit.value = target.unit!;
  if (target.kind === "expert") expert.value = target.expert!;
  if (target.kind === "thread") pairedKey.value = target.key!;
}

/**
 * The tower and the attention are the shown ones, unless given. `brief` is for a row of them, under
 * a heading that says what they do.
 */
export function EditActions({ target: given, brief }: { target: Target; brief?: boolean }) {
  const { model, stack, sublayer } = shown.value!;
  const target = { model, stack, sublayer, ...given };
  const [edits, attention] = [switchedOff(target), attentionWords(target)];
  const open = (at: "steer" | "patch", name: string) => (
    <button
      type="button"
      class="button small"
      onClick={() =>
        batch(() => {
          showBlock(target.stack, target.block);
          openEditor(at);
        })}
    >
      {name}
    </button>
  );
  // A block alone has no second prompt to take values from.
  if (!edits.length || target.kind === "stream" && isBare(model)) return null;
  const labels = {
    head: `Switch off ${headWords(target)}`,
    unit: `Switch off unit ${target.unit}`,
    expert: `Switch off expert ${target.expert}`,
    thread: "Cut this thread",
    attention: brief ? `Its ${attention}` : `Switch off this ${attention}`,
    mlp: brief
      ? `Its ${mlpNoun(target)}`
      : `Switch off ${routerIn(target) ? "all its experts" : "this MLP"}`,
    block: brief ? `Block ${target.block}` : `Switch off ${blockWords(target)}`,
  };
  return (
    <div class="edit-actions" onClick={() => holdOn(target)}>
      <Needs ability="edit">
        {target.kind === "stream"
          ? <>{open("steer", "Steer the stream…")}{open("patch", "Patch it…")}</>
          : <EditToggle edits={edits}>{labels[target.kind]}</EditToggle>}
      </Needs>
    </div>
  );
}
