/** The controls that the editing tools share. */

import { computed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { streamRun } from "../api/client.ts";
import type { RunSummary, Token } from "../api/types.ts";
import { Message } from "../controls/message.tsx";
import { Followed, TokenText } from "../controls/token_text.tsx";
import { VERBATIM } from "../controls/verbatim.ts";
import { Options, Range } from "../panels/inspector/pickers.tsx";
import type { Live } from "../panels/inspector/state.ts";
import { resource } from "../state/resource.ts";
import { promptText, wrapping } from "../state/run.ts";
import * as selection from "../state/selection.ts";
import { shownRun } from "../state/shown.ts";
import { delay } from "../state/waiting.ts";
import { counted, withMinus } from "../text/numbers.ts";
import { source } from "./state.ts";

export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <label class="edit-field">
      <span>{label}</span>
      {children}
    </label>
  );
}

interface TextProps {
  label: string;
  value: string;
  set(text: string): void;
  placeholder?: string;
  required?: boolean;
}

/** A prompt or a token, exactly as typed. */
export function TextField({ label, set, ...given }: TextProps) {
  return (
    <Field label={label}>
      <textarea
        aria-label={label}
        rows={1}
        {...VERBATIM}
        {...given}
        onInput={(event) => set(event.currentTarget.value)}
      />
    </Field>
  );
}

/** A decoder block has two attentions. */
export function WhichAttention({ shown: { stack, sublayer } }: { shown: Live }) {
  if (stack !== "decoder") return null;
  return (
    <Options
      label="Which attention"
      options={[["attn", "Self-attention"], ["cross_attn", "Cross-attention"]]}
      value={sublayer}
      onPick={(own) => (selection.part.value = `${own}.pattern`)}
    />
  );
}

const STRONGEST = 10;

export function Strength({ value, onPick }: { value: number; onPick(value: number): void }) {
  const reach = Math.max(STRONGEST, Math.abs(value));
  return (
    <Range label="Strength" value={value} min={-reach} max={reach} step={0.1} onPick={onPick}>
      {withMinus(value)}×
    </Range>
  );
}

export function WhichTokens({ all, set }: { all: boolean; set(all: boolean): void }) {
  return (
    <Options
      label="Which tokens"
      options={[[true, "Every token"], [false, "The followed token"]]}
      value={all}
      onPick={set}
    />
  );
}

/** An encoder-decoder's prompt is its source. */
const promptTokens = ({ source, tokens }: RunSummary) => source.length ? source : tokens;

const TYPING_MS = 300;
const shownModel = computed(() => shownRun.value?.model);

/** The second prompt's tokens, or why it has none. */
const sourceTokens = resource(async (abort) => {
  const [model, prompt, wrapped] = [shownModel.value, source.value, wrapping.value];
  if (!model || !prompt) return null;
  await delay(TYPING_MS, abort);
  const tokens = await streamRun({ model, prompt, ...wrapped }, abort)
    .then(promptTokens, (error: Error) => error.message);
  return { prompt, tokens };
});

function Likeness({ own, other }: { own: Token[]; other: Token[] | string }) {
  if (typeof other === "string") return <Message text={other} />;
  if (other.length !== own.length) {
    return <>It has {counted(other.length, "token")}, and the prompt has {own.length}.</>;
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

export function SecondPrompt({ shown }: { shown: Live }) {
  const loaded = sourceTokens.value;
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
          <p class="footnote likeness" data-behind={loaded?.prompt !== source.value}>
            {loaded && <Likeness own={promptTokens(shown.run)} other={loaded.tokens} />}
          </p>
        )
        : (
          <p class="footnote likeness">
            <button type="button" onClick={() => (source.value = promptText.value)}>
              Start from a copy of the prompt
            </button>
          </p>
        )}
    </>
  );
}

/** The browser checks the fields, and Enter submits. */
export function Form({ submit, children }: { submit(): void; children: ComponentChildren }) {
  return (
    <form
      class="edit-form"
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      {children}
    </form>
  );
}
