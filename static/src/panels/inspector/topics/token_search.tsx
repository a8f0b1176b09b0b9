import type { Signal } from "@preact/signals";
import * as selection from "../../../state/selection.ts";
import { pythonValue } from "../data/snippets.ts";
import { aboutRun } from "../data/sources.ts";
import type { Live } from "../state.ts";

/** The followed token's prediction, under the sampling settings. */
export function prediction(shown: Live, count: number, search = "") {
  const [{ position }, sampling] = [shown, selection.sampling()];
  const settings = Object.values(sampling).map(pythonValue).join(", ");
  return aboutRun(
    shown,
    "prediction",
    { position, count, ...sampling, search: search || undefined },
    "from exploded.analysis.prediction import Sampling, prediction",
    `prediction(run, ${position}, Sampling(${settings}), ${count}, ${JSON.stringify(search)})`,
  );
}

export function TokenSearch({ text }: { text: Signal<string> }) {
  return (
    <input
      class="token-search"
      type="search"
      aria-label="Find a token"
      placeholder="Find any token"
      maxLength={200}
      autocomplete="off"
      autocapitalize="off"
      spellcheck={false}
      value={text.value}
      onInput={(event) => (text.value = event.currentTarget.value)}
    />
  );
}
