/** The controls that the editing tools share. */

import type { ComponentChildren, JSX } from "preact";
import { asOnePress } from "../basics/one_press.ts";
import { VERBATIM } from "./controls/verbatim.ts";
import { Options, Range } from "./pickers.tsx";
import type { Live } from "../selection/inspector.ts";
import * as selection from "../selection/selection.ts";
import { withMinus } from "../basics/numbers.ts";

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

/** A prompt, exactly as typed. */
export function TextField({ label, set, ...given }: TextProps & JSX.IntrinsicElements["textarea"]) {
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

/** One token. It can be a line end, but Enter alone submits the form. */
export function TokenField(props: TextProps) {
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) (event.currentTarget as HTMLTextAreaElement).form!.requestSubmit();
  }
  return (
    <div class="token-field">
      <TextField
        {...props}
        title="Shift+Enter types a line end"
        enterkeyhint="go"
        onKeyDown={onKeyDown}
      />
      {/* For keyboards with no Shift+Enter. */}
      <button
        type="button"
        class="quiet"
        aria-label="Type a line end"
        onClick={() => props.set(`${props.value}\n`)}
      >
        ↵
      </button>
    </div>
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

/** The browser checks the fields, and Enter submits. A double click or a held key does so once. */
export function Form({ submit, children }: { submit(): void; children: ComponentChildren }) {
  return (
    <form
      class="edit-form"
      onKeyDown={(event) => event.key === "Enter" && event.repeat && event.preventDefault()}
      onSubmit={(event) => {
        event.preventDefault();
        asOnePress();
        submit();
      }}
    >
      {children}
    </form>
  );
}
