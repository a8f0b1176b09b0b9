import { signal } from "@preact/signals";

/** What is on screen that the address would not show again, and how to mend that. */
export const unlinked = signal<string | null>(null);
