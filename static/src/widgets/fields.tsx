/** The controls that the editing tools share. */

import type { ComponentChildren, ComponentProps, JSX } from "preact";
import { asOnePress } from "../basics/one_press.ts";
import { partsAt, sublayerOf } from "../model/parts.ts";
import { VERBATIM } from "./controls/verbatim.ts";
import { Options, Range } from "./pickers.tsx";
import { Section } from "./section.tsx";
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
export function WhichAttention({ shown }: { shown: Live }) {
  const { model, stack, block, pattern } = shown;
  const patterns = partsAt(model, stack, block).filter(({ role }) => role === pattern.role);
  return patterns.length > 1 && (
    <Options
      label="Which attention"
      options={patterns.map((part) => [part.short, sublayerOf(model, part)!.title])}
      value={pattern.short}
      onPick={(own: string) => (selection.part.value = own)}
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

/** A line under a field. With `onClick`, it is an offer to fill the field in. */
export function Hint({ onClick, children }: { onClick?(): void; children: ComponentChildren }) {
  return (
    <p class="footnote likeness">
      {onClick ? <button type="button" onClick={onClick}>{children}</button> : children}
    </p>
  );
}

type FormProps = Omit<ComponentProps<typeof Section>, "name"> & { name?: string; submit(): void };

/** The browser checks the fields, and Enter submits. A double click or a held key does so once. */
export function ToolForm({ name = "", submit, children, ...section }: FormProps) {
  return (
    <Section name={`edit-tool ${name}`} {...section}>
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
    </Section>
  );
}
