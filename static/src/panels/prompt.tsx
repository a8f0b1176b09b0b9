import { Icon } from "../controls/icon.tsx";
import { Menu } from "../controls/menu.tsx";
import { typePrompt, wrapPrompt } from "../state/actions.ts";
import { problems } from "../state/resource.ts";
import { chatting, promptText } from "../state/run.ts";
import { ids, prompt, spans } from "../state/selection.ts";
import { shownRun, stale } from "../state/shown.ts";
import { playing } from "../state/writing.ts";
import { counted } from "../text/numbers.ts";
import { runningText } from "../text/running.ts";
import { Examples } from "../tour/examples.tsx";

function status(): string {
  if (playing.value) return "writing";
  if (stale.value) return problems.value.length ? "not run" : "running";
  return shownRun.value ? counted(shownRun.value.tokens.length, "token") : "";
}

/** A link may give ids and no text. */
function text(): string {
  const bare = ids.value && !spans.value && prompt.value === null;
  return bare && shownRun.value
    ? shownRun.value.tokens.map(runningText).join("")
    : promptText.value;
}

export function Prompt() {
  return (
    <div class="prompt">
      <textarea
        aria-label="Prompt"
        placeholder="Type anything"
        rows={1}
        spellcheck={false}
        autocapitalize="off"
        autocomplete="off"
        value={text()}
        onInput={(event) => typePrompt(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
      />
      <output>{status()}</output>
      {(shownRun.value?.has_chat || chatting.value) && (
        <button
          type="button"
          class="quiet toggle"
          title="Wrap the text in the model's chat template"
          aria-pressed={chatting.value}
          onClick={() => wrapPrompt("chat", !chatting.value)}
        >
          Chat
        </button>
      )}
      <Menu
        name="examples"
        label="Examples"
        face={
          <>
            <span>Examples</span> <Icon name="down" />
          </>
        }
      >
        <Examples />
      </Menu>
    </div>
  );
}
