/** Where the user's own text is pasted. */

import { signal, useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { counted, formatCount } from "../../basics/numbers.ts";
import { ownText } from "../../selection/learn/link.ts";
import { VERBATIM } from "../../widgets/controls/verbatim.ts";
import { choices, draft, trainOn } from "./training.ts";

export const editingText = signal(false);

const EXAMPLE = [
  "the keeper of the light climbs the stairs at dusk, and counts them as he goes. at the top he",
  "wipes the glass, trims the wick and lights the lamp. the beam goes out over the water, and the",
  "boats that are still at sea turn for home. when the wind is in the west he can hear the bell on",
  "the far rocks, and when it is in the east he can hear the town. he writes the wind and the weather",
  "in a long green book. some nights there is nothing to write but the hour, and some nights the sea",
  "comes over the wall and he writes until the morning. his daughter rows out on the first day of the",
  "week with bread and oil and letters. she tells him the news of the town, and he tells her the news",
  "of the sea, which is always the same and never the same. when she has gone he watches the little",
  "boat until it is under the wall of the harbour. then he winds the clock, and eats the bread, and",
  "sleeps through the long bright day. at dusk he wakes, and finds his boots, and climbs the stairs",
  "again, and counts them as he goes.",
].join(" ");

export function TextEditor() {
  const tried = useSignal(false);
  useEffect(() => () => void (editingText.value = false), []);
  if (!choices.value) return <div class="learn-text" />;
  const { least_text: least, most_text: most } = choices.value;
  const text = draft.value ?? ownText.value;
  const count = [...text.replace(/\n+$/, "")].length;
  const fault = count > most
    ? `Cut ${counted(count - most, "letter")}.`
    : count < least && tried.value && `Add ${counted(least - count, "letter")} or more.`;
  function use(event: Event) {
    event.preventDefault();
    tried.value = true;
    if (count < least || count > most) return;
    trainOn(text);
    [draft.value, editingText.value] = [null, false];
  }
  return (
    <form class="learn-text" onSubmit={use}>
      <h2>Paste a text for it to learn</h2>
      <p>
        From {formatCount(least)} to {formatCount(most)}{" "}
        letters. It is sent to this server, and the page's link holds it. A short text is soon
        memorised, which the held-out curve will show.
      </p>
      <textarea
        aria-label="Your text"
        {...VERBATIM}
        value={text}
        onInput={(event) => (draft.value = event.currentTarget.value)}
      />
      <footer>
        <button type="submit" class="button primary">Use this text</button>
        {!text && (
          <button type="button" class="button" onClick={() => (draft.value = EXAMPLE)}>
            Fill in an example
          </button>
        )}
        {ownText.value && (
          <button type="button" class="button" onClick={() => (editingText.value = false)}>
            Cancel
          </button>
        )}
        <output>
          {counted(count, "letter")}. <span class="wrong" role="alert">{fault}</span>
        </output>
      </footer>
    </form>
  );
}
