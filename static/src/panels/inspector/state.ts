/** What the inspector adds to the selection. */

import { computed } from "@preact/signals";
import type { PartDescription, RunSummary } from "../../api/types.ts";
import { anyText, linked, oneOf, whole } from "../../state/linked.ts";
import { full } from "../../state/selection.ts";
import type { Shown } from "../../state/shown.ts";

/** A selection with numbers: not a blueprint. */
export interface Live extends Shown {
  run: RunSummary;
}

export interface PanelProps {
  shown: Live;
  part: PartDescription;
}

export const ROLES = ["previous", "duplicate", "induction", "self", "first"] as const;
export type Role = typeof ROLES[number];

export const MODES = ["about", "trace", "edit"] as const;
export type Mode = typeof MODES[number];

export const mode = linked("mode", "about", oneOf<Mode>(...MODES));
/** What Trace takes apart: one cell, or a word's logit. */
export const traceView = linked("trace", "cell", oneOf("cell", "word"));
export const tab = linked("tab", null, anyText);
/** The token whose key is set against the followed token's query. */
export const pairedKey = linked("key", null, whole);
export const role = linked("role", null, oneOf<Role>(...ROLES));
export const unit = linked("unit", null, whole);
/** The id of the token whose rank is followed through the depth. */
export const tracked = linked("track", null, whole);

export const FULL_ID = "inspector";
export const wide = computed(() => full.value === FULL_ID);

/** One of two sizes: beside the scene, or with the whole window. */
export const sized = <T>(beside: T, alone: T) => (wide.value && innerWidth >= 700 ? alone : beside);
