import { Icon } from "../controls/icon.tsx";
import { appendLikeliest } from "../state/actions.ts";
import { sheet } from "../state/selection.ts";
import { shown, stale } from "../state/shown.ts";
import { switchTheme, theme } from "../state/theme.ts";
import { ModelSwitch } from "./model_switch.tsx";
import { Prompt } from "./prompt.tsx";

function NextTokenButton() {
  const { model, run } = shown.value ?? {};
  const full = run && run.tokens.length >= model!.spec.context;
  return (
    <button
      type="button"
      class="button primary"
      // Not `disabled`, which would drop the keyboard's focus at every token.
      aria-disabled={!run || full || stale.value}
      title={full ? "The context is full" : "Add the likeliest token to the prompt"}
      onClick={() => run && !full && !stale.value && appendLikeliest()}
    >
      Next token <Icon name="right" />
    </button>
  );
}

function ThemeSwitch() {
  const label = `Switch to the ${theme.value === "dark" ? "light" : "dark"} theme`;
  return (
    <button type="button" class="quiet" aria-label={label} title={label} onClick={switchTheme}>
      <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="6.5" />
        <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
      </svg>
    </button>
  );
}

export function Header() {
  return (
    <header class="header">
      <h1 class="brand">
        <svg viewBox="0 0 20 22" aria-hidden="true">
          <path d="M10 1.5l8 4.2-8 4.2-8-4.2zM2 15.5l8 4.5 8-4.5" />
          <path d="M2 10.5l8 4.5 8-4.5" stroke="var(--selection)" />
        </svg>
        exploded
      </h1>
      <div class="header-input">
        <ModelSwitch />
        <Prompt />
      </div>
      <div class="header-actions">
        <NextTokenButton />
        <button type="button" class="quiet" onClick={() => (sheet.value = "compare")}>
          Compare
        </button>
        <button type="button" class="quiet" onClick={() => (sheet.value = "design")}>
          Build your own
        </button>
        <a class="quiet" href="/docs" target="_blank">REST API</a>
        <ThemeSwitch />
      </div>
    </header>
  );
}
