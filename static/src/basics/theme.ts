import { computed, signal } from "@preact/signals";

type Theme = "dark" | "light";

const STORAGE_KEY = "exploded.theme";

// templates/index.html sets the attribute before the first paint. Unit tests have no document.
const current = signal(globalThis.document?.documentElement.dataset.theme as Theme);

/** Changes after the stylesheet's tokens have, so that a subscriber reads the new colours. */
export const theme = computed(() => current.value);

export function showTheme(next: Theme): void {
  document.documentElement.dataset.theme = next;
  current.value = next;
}

export function switchTheme(): void {
  showTheme(current.value === "dark" ? "light" : "dark");
  try {
    localStorage.setItem(STORAGE_KEY, current.value);
  } catch {
    // Site data is blocked, so the choice lasts as long as the page.
  }
}
