/** A section whose numbers answer a text that the user types. */

import { type Signal, useSignal } from "@preact/signals";
import type { ComponentChildren, ComponentProps } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { NotHeld } from "../../../api/abilities.ts";
import { can, whyNot } from "../../../api/backend.ts";
import { Outdated } from "../../../api/runs.ts";
import { isFault } from "../../../selection/faults.ts";
import { VERBATIM } from "../../../widgets/controls/verbatim.ts";
import { useLoaded } from "../../../widgets/data/loaded.ts";
import type { Source } from "../../../widgets/data/sources.ts";
import { Measured } from "../../../widgets/section.tsx";

/** Past every limit of the server's, which it can then name, and within an address's. */
const LONGEST = 2000;

interface FieldProps {
  label: string;
  text: Signal<string>;
  /** What stands in the field until something is typed. */
  initial?: string;
  placeholder?: string;
}

/** It takes effect on Enter, or on leaving it, so that half a word is never refused. */
export function WordField({ label, text, initial = "", placeholder }: FieldProps) {
  const [held, draft] = [text.value || initial, useSignal<string | null>(null)];
  useLayoutEffect(() => void (draft.value = null), [text.value]);
  function submit(event: Event) {
    event.preventDefault();
    if (draft.value !== null) text.value = draft.value;
    draft.value = null;
  }
  return (
    <form onSubmit={submit}>
      <input
        class="token-search"
        aria-label={label}
        title={whyNot("search") ?? "Press Enter to apply it"}
        enterkeyhint="go"
        maxLength={LONGEST}
        placeholder={placeholder}
        disabled={!can("search")}
        {...VERBATIM}
        value={draft.value ?? held}
        onInput={(event) => (draft.value = event.currentTarget.value)}
        onBlur={submit}
      />
    </form>
  );
}

/** The same source, with a refusal as its answer. */
function answering<T>(source: Source<T>) {
  function refusal(error: Error): string {
    if (error instanceof NotHeld || error instanceof Outdated || isFault(error)) throw error;
    return error.message;
  }
  return { ...source, load: (abort?: AbortSignal) => source.load(abort).catch(refusal) };
}

type AskedProps<T> = Pick<ComponentProps<typeof Measured>, "name" | "title" | "note" | "lesson"> & {
  source: Source<T>;
  controls(found?: T): ComponentChildren;
  children(found: T): ComponentChildren;
};

/** What the server refuses is said under the field, and not over the page. */
export function Asked<T extends object>({ source, controls, children, ...section }: AskedProps<T>) {
  const sources = { found: answering(source) };
  const answer = useLoaded(sources)?.found as T | string | undefined;
  const refused = typeof answer === "string";
  return (
    <Measured
      {...section}
      sources={sources}
      offers={refused ? undefined : [source]}
      controls={controls(refused ? undefined : answer)}
    >
      {({ found }) =>
        typeof found === "string"
          ? <p class="refused-text" role="alert">{found}</p>
          : children(found as T)}
    </Measured>
  );
}
