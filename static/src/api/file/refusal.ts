import { signal } from "@preact/signals";
import { NotHeld } from "../abilities.ts";

/** Why the reader's last click did nothing. */
export const refusal = signal<string | null>(null);

export const refuse = (what: string) => void (refusal.value = new NotHeld(what).message);
