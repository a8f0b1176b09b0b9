/** What the user has asked to see. Write here; read what is on screen from `shown`. */

import { signal } from "@preact/signals";

export interface View {
  /** Degrees from the left. */
  turn: number;
  /** Degrees above. */
  tilt: number;
  zoom: number;
  x: number;
  y: number;
}

export const HOME_VIEW: View = { turn: 22, tilt: 20, zoom: 1, x: 0, y: 0 };

// In these six, `null` leaves the choice to the page.
export const model = signal<string | null>(null);
export const prompt = signal<string | null>(null);
/** Set once tokens have been appended: their text might tokenise differently. */
export const ids = signal<number[] | null>(null);
export const block = signal<number | null>(null);
/** The followed token. */
export const position = signal<number | null>(null);
export const head = signal<number | null>(null);

/** A part's name without its `blocks.N.` prefix. */
export const part = signal("attn.pattern");
/** From 0, one closed block, to 1, fully apart. */
export const explode = signal(1);
export const view = signal(HOME_VIEW);
export const firstToken = signal<"thin" | "full" | "hidden">("thin");
export const histogram = signal<"probabilities" | "logits">("probabilities");
export const temperature = signal(1);
export const MAX_TEMPERATURE = 2;

export function resetView(): void {
  view.value = HOME_VIEW;
}
