import { computed, signal } from "@preact/signals";

export type Theme = "dark" | "light";

const STORAGE_KEY = "exploded.theme";

// templates/index.html sets the attribute before the first paint.
const current = signal(document.documentElement.dataset.theme as Theme);

/** Changes after the stylesheet's tokens have, so that a subscriber reads the new colours. */
export const theme = computed(() => current.value);

export function switchTheme(): void {
  const next = current.value === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = next;
  localStorage.setItem(STORAGE_KEY, next);
  current.value = next;
}
