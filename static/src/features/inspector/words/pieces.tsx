/** How text becomes tokens: one word step by step, and one text in two tokenizers. */

import { can, whyNot } from "../../../api/backend.ts";
import type { Schemas } from "../../../api/types.ts";
import { counted, formatCount, withMinus } from "../../../basics/numbers.ts";
import { nameOfModel } from "../../../selection/baseline.ts";
import { models, summaryOf, takesNumbers } from "../../../selection/catalogue.ts";
import type { Live, PanelProps } from "../../../selection/inspector.ts";
import { promptText } from "../../../selection/run.ts";
import { built, comparedText, secondTokenizer } from "../../../selection/words.ts";
import { followed, TokenName, TokenText } from "../../../widgets/controls/token_text.tsx";
import { pythonName } from "../../../widgets/data/python.ts";
import { aboutModel, aboutRun } from "../../../widgets/data/sources.ts";
import { Asked, WordField } from "./asking.tsx";

type Word = Schemas["BuiltWord"];

/** The server's limit, in characters. */
const MOST_COMPARED = 1000;
const literal = JSON.stringify;

const METHODS: Record<Word["method"], string> = {
  merges:
    "It starts from single letters or bytes, and keeps joining the two neighbours that come first in its list of merges, until no two are listed. A number is that merge's place in the list.",
  longest:
    "This is WordPiece, which has no merges. It keeps taking the longest start of what is left that its vocabulary has. ## marks a piece that goes on a word.",
  likeliest:
    "This is Unigram, which has no merges. Each piece has a log-probability, and the cut with the greatest sum wins. These are the best cuts, with the winner last.",
  fixed: "This tokenizer has no merges: each token is one byte or letter.",
  added: "An added token is matched whole, before any splitting.",
  whole: "This tokenizer takes a word whole, with no merges, where its vocabulary has it.",
  unknown: "The vocabulary cannot spell all of this, so the unknown token stands in.",
  other: "This tokenizer's steps cannot be retraced here. These are its tokens.",
};

function Steps({ word: { steps, tokens } }: { word: Word }) {
  return (
    <ol class="piece-steps">
      {steps.map(({ pieces, made, rank, score }, at) => (
        <li key={at}>
          <code>{rank ? formatCount(rank) : score != null && withMinus(score.toFixed(2))}</code>
          <div class="pieces">
            {pieces.map((text, own) => (
              <span key={own} data-marked={own === made}>
                <TokenText text={text} />
              </span>
            ))}
          </div>
        </li>
      ))}
      <li class="result">
        <span>{tokens.length === 1 ? "token" : "tokens"}</span>
        <div class="pieces">
          {tokens.map(({ id, text }, at) => (
            <span key={at}>
              <TokenText text={text} /> <code>{id}</code>
            </span>
          ))}
        </div>
      </li>
    </ol>
  );
}

function Merges({ shown }: { shown: Live }) {
  const [{ position, stack }, text] = [shown, built.value];
  const from = "from exploded.analysis.splitting import";
  const source = text
    ? aboutModel(
      shown,
      "merges",
      { text },
      `${from} build`,
      `build(model.tokenizer, ${literal(text)})`,
    )
    : aboutRun(
      shown,
      "merges",
      { position, stack: stack ?? undefined },
      `${from} build_at`,
      `build_at(run, ${position}${stack ? `, "${stack}"` : ""})`,
    );
  return (
    <Asked
      name="merges"
      title={text ? "How it is built" : <>How {followed(shown)} was built</>}
      source={source}
      controls={() => (
        <WordField label="A word to build" text={built} placeholder="Or type any word" />
      )}
    >
      {({ words, as_run }) => (
        <>
          {[...new Set(words.map(({ method }) => method))].map((method) => (
            <p key={method} class="lesson">{METHODS[method]}</p>
          ))}
          {words.map((word, at) => <Steps key={at} word={word} />)}
          {!words.length && <p class="footnote">This text gives no tokens.</p>}
          {!as_run && (
            <p class="footnote">
              The run has other tokens for this text, as it can when they were written or given as
              ids. This is how the text is split alone.
            </p>
          )}
        </>
      )}
    </Asked>
  );
}

function SecondModel({ own, other }: { own: string; other: string }) {
  const ids = models.value
    .filter(({ id, state }) => id !== own && state !== "unpublished" && !takesNumbers(id))
    .map(({ id }) => id);
  return (
    <select
      class="token-search"
      aria-label="A second tokenizer"
      title={whyNot("models") ?? "Only its tokenizer is needed, and not its weights"}
      disabled={!can("models")}
      value={other}
      onChange={(event) => (secondTokenizer.value = event.currentTarget.value)}
    >
      <option value="">
        {ids.length || other ? "Compare with…" : "No other model is offered"}
      </option>
      {[...new Set([...ids, other])].filter(Boolean).map((id) => (
        <option key={id} value={id}>
          {nameOfModel(id)}
          {summaryOf(id)?.gated && " (needs a login)"}
        </option>
      ))}
    </select>
  );
}

function Split({ split }: { split: Schemas["Split"] }) {
  const { model, tokens, shared, unknown, count } = split;
  return (
    <div class="split">
      <p>
        <span>{model}</span> <b>{counted(count, "token")}</b>
      </p>
      <div class="pieces">
        {tokens.map(({ id }, at) => (
          <span key={at} title={`Id ${id}`} data-marked={!shared[at]} data-unknown={unknown[at]}>
            <TokenName tokens={tokens} position={at} />
          </span>
        ))}
      </div>
    </div>
  );
}

function TwoTokenizers({ shown }: { shown: Live }) {
  const own = shown.model.id;
  const other = secondTokenizer.value === own ? "" : secondTokenizer.value;
  const prompt = [...promptText.value];
  const text = comparedText.value || prompt.slice(0, MOST_COMPARED).join("");
  const second = other && `, ${literal(other)}: exploded.load_tokenizer(${pythonName(other)})`;
  const source = aboutModel(
    shown,
    "splits",
    { text, other: other || undefined },
    "from exploded.analysis.splitting import compare",
    `compare({${literal(own)}: model.tokenizer${second}}, ${literal(text)})`,
  );
  const isCut = !comparedText.value && prompt.length > MOST_COMPARED;
  return (
    <Asked
      name="splits"
      title="In two tokenizers"
      note={isCut && `the first ${counted(MOST_COMPARED, "character")}`}
      source={source}
      controls={() => (
        <>
          <WordField
            label="A text to split"
            text={comparedText}
            placeholder="The prompt, or type any text"
          />
          <SecondModel {...{ own, other }} />
        </>
      )}
    >
      {(splits) => (
        <>
          {splits.map((split, at) => <Split key={at} split={split} />)}
          <p class="footnote">
            {splits.length > 1 && "Outlined tokens have no match in the other. "}
            Start and end tokens are left out.
          </p>
        </>
      )}
    </Asked>
  );
}

export function PiecesPanel({ shown }: PanelProps) {
  return (
    <>
      <Merges shown={shown} />
      <TwoTokenizers shown={shown} />
    </>
  );
}
