/** What Learn adds to the selection. */

import { computed } from "@preact/signals";
import { trainedText } from "../../api/models.ts";
import { anyText, type Codec, linked, oneOf, typedText, whole, wholes } from "../linked.ts";
import { model, sheet } from "../selection.ts";

export type Task = "repeat" | "sort" | "text";

/** With its text, they name a training run. */
export interface Settings {
  task: Task;
  blocks: number;
  heads: number;
  learning_rate: number;
  seed: number;
}

export const USUAL: Settings = {
  task: "repeat",
  blocks: 2,
  heads: 2,
  learning_rate: 0.005,
  seed: 0,
};
export const MOST_OVERLAID = 3;
export const LONGER = [1000, 2000];
export const PHASES = ["forward", "loss", "backward", "update"] as const;

const NAME =
  /^(repeat|sort|text)(?:-[\da-f]{24})?-b(\d)-h(\d)-r(\d{1,4}(?:\.\d+)?(?:e-\d\d?)?)-s(\d{1,10})$/;

/** As the server spells a run's id, less a text's hash. */
export const nameOf = ({ task, blocks, heads, learning_rate, seed }: Settings) =>
  `${task}-b${blocks}-h${heads}-r${learning_rate}-s${seed}`;

export function settingsIn(name: string): Settings | undefined {
  const [, task, ...numbers] = name.match(NAME) ?? [];
  const [blocks, heads, learning_rate, seed] = numbers.map(Number);
  return task ? { task: task as Task, blocks, heads, learning_rate, seed } : undefined;
}

const several: Codec<Settings[]> = {
  parse: (text) => text.split(",").flatMap((name) => settingsIn(name) ?? []).slice(-MOST_OVERLAID),
  format: (all) => all.map(nameOf).join(),
};

export const training = linked<Settings>("training", USUAL, { parse: settingsIn, format: nameOf });
/** What the task `text` trains on. */
export const ownText = linked<string>("own_text", "", {
  ...anyText,
  isNeeded: () => sheet.value === "learn" || !!model.value?.startsWith("text-"),
});
/** `null` is the task's own length. */
export const steps = linked("steps", null, {
  parse: (text) => LONGER.find((count) => `${count}` === text),
});
export const step = linked("step", 0, { ...whole, continuous: true });
/** The prompt whose threads are drawn. `null` is the task's example. */
export const letters = linked("letters", null, typedText);
/** One for each block. */
export const drawnHeads = linked("drawn_heads", null, wholes);
/** Other runs of the same task, whose curves lie under this one's. */
export const overlaid = linked<Settings[]>("overlaid", [], several);

/** The phase of the step that is played on the exploded block. */
export const slowly = linked("slowly", null, oneOf(...PHASES));
/** The weight whose update it follows, and the cell of it. `null` leaves each to the server. */
export const weight = linked("weight", null, anyText);
export const weightCell = linked("weight_cell", null, wholes);

export const learning = computed(() => sheet.value === "learn");

/** Where the run on screen has got to. Its figures are spelt as they are drawn. */
export interface Progress {
  step: number;
  loss: string;
  letter: string;
  chance: string;
  isRight: boolean | null;
  isCircuit: boolean;
  /** It is of another step than the chosen one. */
  behind: boolean;
}

ownText.subscribe((text) => (trainedText.value = text));
