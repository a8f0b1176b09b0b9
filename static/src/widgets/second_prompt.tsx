/** The prompt that patches take their values from, and how it lines up with the page's. */

import { computed } from "@preact/signals";
import { streamRun } from "../api/client.ts";
import type { RunSummary, Token } from "../api/types.ts";
import { Message } from "./controls/message.tsx";
import { useSelectedInView } from "./controls/selected_in_view.ts";
import { Followed, TokenName, TokenText } from "./controls/token_text.tsx";
import type { Live } from "../selection/inspector.ts";
import { explain } from "../selection/faults.ts";
import { resource } from "../selection/resource.ts";
import { promptText, wrapping } from "../selection/run.ts";
import * as selection from "../selection/selection.ts";
import { shownRun } from "../selection/shown.ts";
import { delay } from "../basics/waiting.ts";
import { counted } from "../basics/numbers.ts";
import { aligned, type Match } from "../selection/edits/alignment.ts";
import { Hint, TextField } from "./fields.tsx";
import { source } from "../selection/edits/state.ts";

/** An encoder-decoder's prompt is its source. */
export const promptTokens = ({ source, tokens }: RunSummary) => source.length ? source : tokens;
export const idsOf = (tokens: Token[]) => tokens.map(({ id }) => id);

const TYPING_MS = 300;
const shownModel = computed(() => shownRun.value?.model);
const asked = computed(() => ({
  model: shownModel.value,
  prompt: source.value,
  ...wrapping.value,
}));

const loaded = resource(async (abort) => {
  const recipe = asked.value;
  if (!recipe.model || !recipe.prompt) return null;
  await delay(TYPING_MS, abort);
  const tokens = await streamRun({ ...recipe, model: recipe.model }, abort)
    .then(promptTokens, explain);
  return { recipe, tokens };
});

/** The second prompt's tokens, or why it has none. `null` until that is known. */
export const secondTokens = computed(() =>
  loaded.value?.recipe === asked.value ? loaded.value.tokens : null
);

interface Prompts {
  own: Token[];
  other: Token[];
  /** The followed token, if it is one of `own` and picks what is patched. */
  followed?: number;
}

function Likeness({ own, other, gapped }: Prompts & { gapped: boolean }) {
  if (gapped) {
    return <>It has {counted(other.length, "token")}, shown under the prompt's {own.length}.</>;
  }
  const unlike = own.flatMap(({ id }, at) => (id === other[at].id ? [] : [at]));
  if (!unlike.length) return <>It is the same as the prompt. Change a word.</>;
  return (
    <>
      Token {unlike[0]} is <Followed tokens={other} position={unlike[0]} />{" "}
      in place of “<TokenText text={own[unlike[0]].text} word />”
      {unlike.length > 1 && `. In all, ${counted(unlike.length, "token")} differ`}.
    </>
  );
}

function Aligned({ own, other, followed, matches }: Prompts & { matches: Match[] }) {
  const list = useSelectedInView(followed);
  const token = (tokens: Token[], at: number | null) => (
    <span>{at !== null && <TokenName tokens={tokens} position={at} />}</span>
  );
  return (
    <div ref={list} class="aligned" role="group" aria-label="Both prompts' tokens" tabIndex={0}>
      {matches.map(([at, match], column) => {
        const pair = <>{token(own, at)}{token(other, match)}</>;
        const differs = own[at ?? -1]?.id !== other[match ?? -1]?.id;
        return followed === undefined || at === null
          ? <div key={column} data-differs={differs}>{pair}</div>
          : (
            <button
              key={column}
              type="button"
              tabIndex={-1}
              data-differs={differs}
              aria-pressed={at === followed}
              onClick={() => (selection.position.value = at)}
            >
              {pair}
            </button>
          );
      })}
    </div>
  );
}

type Props = { shown: Live } & Partial<Omit<Prompts, "other">>;

export function SecondPrompt({ shown, own = promptTokens(shown.run), followed }: Props) {
  const other = source.value ? loaded.value?.tokens : undefined;
  // Prompts of one length pair up in step, except in a patch of one token.
  const paired = Array.isArray(other) && (followed !== undefined || other.length !== own.length);
  const matches = paired ? aligned(idsOf(own), idsOf(other)) : [];
  const gapped = matches.some((match) => match.includes(null));
  return (
    <>
      <TextField
        label="Second prompt"
        placeholder="The prompt, with a word changed"
        required
        value={source.value}
        set={(text) => (source.value = text)}
      />
      {source.value
        ? (
          <p class="footnote likeness" data-behind={!secondTokens.value}>
            {typeof other === "string"
              ? <Message text={other} />
              : other && <Likeness {...{ own, other, gapped }} />}
          </p>
        )
        : (
          <Hint onClick={() => (source.value = promptText.value)}>
            Start from a copy of the prompt
          </Hint>
        )}
      {paired && gapped && <Aligned {...{ own, other, followed, matches }} />}
    </>
  );
}
