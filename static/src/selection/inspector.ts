/** What the inspector adds to the selection. */

import { computed } from "@preact/signals";
import { outputPart } from "../model/parts.ts";
import type { PartDescription, RunSummary } from "../api/types.ts";
import { anyText, linked, oneOf, whole } from "./linked.ts";
import { full, position } from "./selection.ts";
import { type Shown, shown } from "./shown.ts";

/** A selection with numbers: not a blueprint. */
export interface Live extends Shown {
  run: RunSummary;
  /** Its `tokens` and `position` are the source's, though the decoder is shown. */
  onSource?: boolean;
}

export interface PanelProps<S = Live> {
  shown: S;
  part: PartDescription;
}

export const ROLES = ["previous", "duplicate", "induction", "self", "first"] as const;
export type Role = typeof ROLES[number];

const MODES = ["about", "trace", "edit", "baseline"] as const;
export type Mode = typeof MODES[number];

export const mode = linked("mode", "about", oneOf<Mode>(...MODES));
/** What Trace takes apart: one cell, or a word's logit. */
export const traceView = linked("trace", "cell", oneOf("cell", "word"));
export const tab = linked("tab", null, anyText);
/** The token whose key is set against the followed token's query. */
export const pairedKey = linked("key", null, whole);
/** The map shows the mean of the heads. */
export const averaged = linked("mean", false);
export const role = linked("role", null, oneOf<Role>(...ROLES));
export const unit = linked("unit", null, whole);
/** In a mixture of experts: its own number, and not its place among the chosen. */
export const expert = linked("expert", null, whole);
/** The id of the token whose rank is followed through the depth. */
export const tracked = linked("track", null, whole);

/** Follow one of `shown.tokens`. */
export function followToken({ onSource }: Live, at: number): void {
  (onSource ? pairedKey : position).value = at;
}

/** Taking the positions away is an edit too. */
export const isEdited = ({ recipe }: Shown) => !!recipe.edits?.length || recipe.positions === false;

/** The draw then starts from the edited probabilities, and not from the logits. */
export const editsProbs = ({ model, recipe }: Shown) =>
  !!recipe.edits?.some(({ name }) => name === outputPart(model, "probabilities")?.name);

const HAND_WIDTH = 8;

/** The model is small enough to check by hand, so every number is printed. */
export const byHand = computed(() => (shown.value?.model.sizes.channel ?? Infinity) <= HAND_WIDTH);

export const FULL_ID = "inspector";
export const wide = computed(() => full.value === FULL_ID);

/** One of two sizes: beside the scene, or with the whole window. */
export const sized = <T>(beside: T, alone: T) => (wide.value && innerWidth >= 700 ? alone : beside);
