import { Icon, IconButton } from "../widgets/controls/icon.tsx";
import { Menu } from "../widgets/controls/menu.tsx";
import { VERBATIM } from "../widgets/controls/verbatim.ts";
import { can, whyNot } from "../api/backend.ts";
import { typePair, typePrompt, typeTarget, wrapPrompt } from "../selection/actions.ts";
import { takesNumbers } from "../selection/catalogue.ts";
import { problems } from "../selection/resource.ts";
import { chatting, modelId, promptText, targetText } from "../selection/run.ts";
import { ids, pair, prompt, sourceIds, spans } from "../selection/selection.ts";
import { shown, shownRun, stale } from "../selection/shown.ts";
import { playing } from "../selection/writing.ts";
import { counted } from "../basics/numbers.ts";
import { runningText } from "../model/running.ts";
import { Examples } from "../features/tour/examples.tsx";

function status(): string {
  if (playing.value) return "writing";
  if (stale.value) return problems.value.length ? "not run" : "running";
  if (!shownRun.value || takesRows()) return "";
  const { source, tokens } = shownRun.value;
  return counted(source.length || tokens.length, "token");
}

const takesRows = () => shown.value?.model.id === modelId.value && "row" in shown.value.model.sizes;

/** A link may give ids and no text. */
function text(): string {
  if (sourceIds.value && prompt.value === null && shownRun.value?.source.length) {
    return shownRun.value.source.map(runningText).join("");
  }
  const bare = ids.value && !spans.value && prompt.value === null && targetText.value === null;
  if (!bare || !shownRun.value) return promptText.value;
  if (takesRows()) return String(ids.value!.length);
  return takesNumbers(modelId.value)
    ? ids.value!.join(" ")
    : shownRun.value.tokens.map(runningText).join("");
}

function Field(
  { label, placeholder, value, type }: {
    label: string;
    placeholder: string;
    value: string;
    type(text: string): void;
  },
) {
  return (
    <textarea
      aria-label={label}
      placeholder={can("type") ? placeholder : ""}
      readOnly={!can("type")}
      title={whyNot("type")}
      rows={1}
      {...VERBATIM}
      value={value}
      onInput={(event) => type(event.currentTarget.value)}
      onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
    />
  );
}

/** What an encoder-decoder's decoder reads, after its start token. */
export function Target() {
  if (targetText.value === null) return null;
  return (
    <label class="prompt target">
      <span class="kind">Target</span>
      <Field
        label="Target"
        placeholder="Type, or press Play"
        value={targetText.value}
        type={typeTarget}
      />
    </label>
  );
}

/** The second sentence of a pair. */
export function Pair() {
  if (pair.value === null) return null;
  return (
    <div class="prompt pair">
      <span class="kind" aria-hidden="true">Second sentence</span>
      <Field label="Second sentence" placeholder="Type one" value={pair.value} type={typePair} />
      {can("type") && (
        <IconButton icon="close" label="Remove the second sentence" onClick={togglePair} />
      )}
    </div>
  );
}

function togglePair(): void {
  const opens = pair.value === null;
  typePair(opens ? "" : null);
  const field = opens ? ".prompt.pair textarea" : ".header .prompt textarea";
  requestAnimationFrame(() => document.querySelector<HTMLElement>(field)?.focus());
}

/** What the field holds, where that is not just text to continue. */
function kind(numbers: boolean): string | null {
  if (takesRows()) return "Rows of x";
  if (targetText.value !== null) return numbers ? "Source ids" : "Source";
  return numbers ? "Token ids" : null;
}

export function Prompt() {
  const numbers = takesNumbers(modelId.value);
  const name = kind(numbers);
  return (
    <div class="prompt">
      {name && <span class="kind" aria-hidden="true">{name}</span>}
      <Field
        label={name ? `Prompt: ${name}` : "Prompt"}
        placeholder={takesRows()
          ? "How many"
          : numbers
          ? "Numbers, with spaces between"
          : "Type anything"}
        value={text()}
        type={typePrompt}
      />
      <output>{status()}</output>
      {(shownRun.value?.has_chat || chatting.value) && (
        <button
          type="button"
          class="quiet toggle"
          title={whyNot("type") ?? "Wrap the text in the model's chat template"}
          disabled={!can("type")}
          aria-pressed={chatting.value}
          onClick={() => wrapPrompt("chat", !chatting.value)}
        >
          Chat
        </button>
      )}
      {shownRun.value && shown.value!.model.takes_pair && !numbers && can("type") && (
        <button
          type="button"
          class="quiet toggle"
          title="Give it a second sentence"
          aria-pressed={pair.value !== null}
          onClick={togglePair}
        >
          Pair
        </button>
      )}
      {!numbers && can("type") && (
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
      )}
    </div>
  );
}
