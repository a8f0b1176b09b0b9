import { typePrompt } from "../state/actions.ts";
import { problems } from "../state/resource.ts";
import { promptText } from "../state/run.ts";
import { shownRun, stale } from "../state/shown.ts";
import { counted } from "../text/numbers.ts";

function status(): string {
  if (stale.value) return problems.value.length ? "not run" : "running";
  return shownRun.value ? counted(shownRun.value.tokens.length, "token") : "";
}

export function Prompt() {
  return (
    <label class="prompt">
      <textarea
        aria-label="Prompt"
        placeholder="Type anything"
        rows={1}
        spellcheck={false}
        autocapitalize="off"
        autocomplete="off"
        value={promptText.value}
        onInput={(event) => typePrompt(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
      />
      <output>{status()}</output>
    </label>
  );
}
