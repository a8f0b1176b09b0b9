import { type Signal, useSignal } from "@preact/signals";
import type { Schemas } from "../api/types.ts";
import { TokenText } from "./controls/token_text.tsx";
import { VERBATIM } from "./controls/verbatim.ts";
import { can } from "../api/backend.ts";

import { useLatest, useLoaded } from "./data/loaded.ts";
import { pythonValue } from "./data/snippets.ts";
import { aboutRun, type Source } from "./data/sources.ts";
import type { Live } from "../selection/inspector.ts";
import { sampling } from "../selection/shown.ts";
import { answerWords } from "../model/roles/answers.ts";

/** The sampling settings, as Python's arguments. */
export const pythonSampling = () => Object.values(sampling()).map(pythonValue).join(", ");

/** The followed token's prediction, under the sampling settings. */
export function prediction(shown: Live, count: number, search = "") {
  const { position } = shown;
  const options = { position, count, ...sampling(), search: search || undefined };
  const given = `${position}, Sampling(${pythonSampling()}), ${count}, ${JSON.stringify(search)}`;
  const whole = aboutRun(
    shown,
    "prediction",
    options,
    "from exploded.analysis.prediction import Sampling, prediction",
    `prediction(run, ${given})`,
  );
  const [imports, call] = whole.python;
  /** The pieces load as one, and each is offered alone. */
  const piece = (
    piece: "matches" | "histogram" | "entropy",
    python: string,
    pick: (found: Schemas["Prediction"]) => unknown,
  ): Source => ({
    ...aboutRun(shown, "prediction/{piece}", { ...options, piece }, imports, python),
    label: piece,
    first: `found = ${call}`,
    load: (abort) => whole.load(abort).then(pick),
  });
  return {
    ...whole,
    matches: piece("matches", "found.matches", ({ matches }) => matches),
    histogram: piece("histogram", "found.histogram", ({ histogram }) => histogram),
    entropy: piece(
      "entropy",
      '{"entropy": found.entropy, "kept": found.kept}',
      ({ entropy, kept }) => ({ entropy, kept }),
    ),
  };
}

/** One token's text, rank and probability after each block. */
export const lensRank = (shown: Live, token: number, position: number) => ({
  ...aboutRun(
    shown,
    "lens/rank",
    { token, position },
    "from exploded.analysis.depth import lens_rank",
    `lens_rank(run, ${token}, ${position})`,
  ),
  figure: `plot.rank(run, ${token}, ${position})`,
});

export function TokenSearch({ text, entry }: { text: Signal<string>; entry: string }) {
  return (
    <input
      class="token-search"
      type="search"
      aria-label={`Find a ${entry}`.replace("a o", "an o")}
      placeholder={can("search") ? `Find any ${entry}` : "Searching needs the engine"}
      disabled={!can("search")}
      maxLength={200}
      {...VERBATIM}
      value={text.value}
      onInput={(event) => (text.value = event.currentTarget.value)}
    />
  );
}

/** What was last found for a text, with the likeliest tokens. */
export function useTokenSearch(shown: Live, count: number) {
  const text = useSignal("");
  const loaded = useLoaded({ found: prediction(shown, count, text.value) })?.found;

  return { text, entry: answerWords(shown.model).entry, found: useLatest(loaded), behind: !loaded };
}

interface ChoicesProps {
  search: ReturnType<typeof useTokenSearch>;
  label: string;
  value: number | null;
  onPick: (id: number) => void;
}

/** A search field, over its matches or else the likeliest tokens. */
export function TokenChoices(
  { search: { text, entry, found, behind }, label, value, onPick }: ChoicesProps,
) {
  const offered = text.value ? found?.matches : found?.top;
  return (
    <>
      <TokenSearch text={text} entry={entry} />
      <div class="token-choices" role="group" aria-label={label} data-behind={behind}>
        {offered?.map(({ id, text }) => (
          <button
            key={id}
            type="button"
            class="button small"
            aria-pressed={id === value}
            onClick={() => onPick(id)}
          >
            <TokenText text={text} />
          </button>
        ))}
        {!behind && !offered?.length && <p class="footnote">No {entry} holds that text.</p>}
      </div>
    </>
  );
}
