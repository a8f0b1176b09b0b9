/** Asks for the token of a server that has restarted with another. The page keeps all it has. */

import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { askNow } from "../api/patience.ts";
import { tryToken } from "../api/token.ts";
import { VERBATIM } from "../widgets/controls/verbatim.ts";

const REFUSALS = {
  wrong: "That is not this server's token. Ask for its latest link.",
  away: "The server does not answer. Try again in a moment.",
};

export function TokenRequest() {
  const dialog = useRef<HTMLDialogElement>(null);
  const [text, refusal] = [useSignal(""), useSignal("")];
  // Modal, so that it lies over a comparison too.
  const ask = () => dialog.current!.showModal();
  useLayoutEffect(ask, []);

  async function submit(event: Event) {
    event.preventDefault();
    const result = await tryToken(text.value);
    if (result === "taken") askNow();
    else refusal.value = REFUSALS[result];
  }

  return (
    <>
      <div class="problems outage locked-out">
        <p>The server has a new access token.</p>
        <button type="button" class="button small" onClick={ask}>Enter it</button>
      </div>
      <dialog ref={dialog} class="token-request" aria-label="Access token">
        <form onSubmit={submit}>
          <h2>The server has a new access token</h2>
          <p>Ask whoever started it for the link that it printed. Your work stays as it is.</p>
          <input
            required
            aria-label="Link or token"
            placeholder="Paste the link, or its token"
            {...VERBATIM}
            value={text.value}
            onInput={(event) => ([text.value, refusal.value] = [event.currentTarget.value, ""])}
          />
          <p role="alert">{refusal.value}</p>
          <footer>
            <button type="button" class="quiet" onClick={() => dialog.current!.close()}>
              Later
            </button>
            <button type="submit" class="button">Carry on</button>
          </footer>
        </form>
      </dialog>
    </>
  );
}
