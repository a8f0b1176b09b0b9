/** Signals that the address holds. Whatever cannot be read falls back to its default. */

import { batch, type Signal, signal } from "@preact/signals";

export interface Codec<T> {
  /** `undefined` for text that makes no sense. */
  parse(text: string): T | undefined;
  /** `String`, unless given. */
  format?(value: NonNullable<T>): string;
  /** Typed or dragged: a stream of changes makes one history entry. */
  continuous?: boolean;
  /** While this is false the link leaves the value out, so that nothing unseen is passed on. */
  isNeeded?(): boolean;
}

export const rounded = (value: number) => String(Number(value.toFixed(3)));

export const anyText: Codec<string> = { parse: (text) => text };

/** A text field's value. */
export const typedText: Codec<string> = { ...anyText, continuous: true };

/** With more digits than these, a number would not be written back as it was read. */
export const whole: Codec<number> = {
  parse: (text) => (/^\d{1,15}$/.test(text) ? Number(text) : undefined),
};

export const wholes: Codec<number[]> = {
  parse(text) {
    const numbers = text.split(/, */).map(whole.parse);
    return numbers.every((number) => number !== undefined) ? numbers : undefined;
  },
};

/** With commas between them. A text's own commas and percent signs are escaped. */
export const texts: Codec<string[]> = {
  parse: (text) => text.split(",").map((own) => own.replaceAll("%2C", ",").replaceAll("%25", "%")),
  format: (all) => all.map((own) => own.replaceAll("%", "%25").replaceAll(",", "%2C")).join(),
};

export const flag: Codec<boolean> = {
  parse: (text) => (text === "on" ? true : text === "off" ? false : undefined),
  format: (value) => (value ? "on" : "off"),
};

/** From 1 to `most`. */
export const positive = (most = Infinity): Codec<number> => ({
  parse(text) {
    const value = whole.parse(text);
    return value && value <= most ? value : undefined;
  },
});

/** A slider's value. */
export function between(least: number, most: number): Codec<number> {
  return {
    parse(text) {
      const value = parseFloat(text);
      return value >= least && value <= most ? value : undefined;
    },
    format: rounded,
    continuous: true,
  };
}

export function oneOf<T extends string>(...choices: T[]): Codec<T> {
  return { parse: (text) => choices.find((choice) => choice === text) };
}

interface Field {
  read(text: string | null): void;
  /** `null` at the default. */
  write(): string | null;
  continuous: boolean;
}

const fields = new Map<string, Field>();
let lastRead = new URLSearchParams();

/**
 * A signal that the address holds as `name`. Declare it at a module's top level.
 *
 * Without a codec, a boolean default means a `flag`, a number a `whole`, and anything else text.
 */
export function linked(name: string, initial: boolean): Signal<boolean>;
export function linked(name: string, initial: number): Signal<number>;
export function linked(name: string, initial: string): Signal<string>;
export function linked<T extends string | null>(name: string, initial: T): Signal<T>;
export function linked<T>(name: string, initial: NoInfer<T>, codec: Codec<T>): Signal<T>;
export function linked<T>(name: string, initial: null, codec: Codec<T>): Signal<T | null>;
export function linked(name: string, initial: unknown, given?: Codec<unknown>): Signal<unknown> {
  if (fields.has(name)) throw new Error(`Two fields of the address are named "${name}".`);
  const codec: Codec<unknown> = given ??
    (typeof initial === "boolean" ? flag : typeof initial === "number" ? whole : anyText);
  const held = signal(initial);
  const write = (value: unknown) => (value === null ? null : (codec.format ?? String)(value!));
  const field: Field = {
    read(text) {
      const value = (text === null ? undefined : codec.parse(text)) ?? initial;
      if (write(value) !== write(held.peek())) held.value = value;
    },
    write: () =>
      write(held.value) === write(initial) || codec.isNeeded?.() === false
        ? null
        : write(held.value),
    continuous: codec.continuous ?? false,
  };
  fields.set(name, field);
  field.read(lastRead.get(name));
  return held;
}

export const isContinuous = (name: string) => fields.get(name)!.continuous;

export function writeLink(): URLSearchParams {
  const link = new URLSearchParams();
  for (const [name, { write }] of fields) {
    const text = write();
    if (text !== null) link.set(name, text);
  }
  return link;
}

/** Set only these fields. `null` is a field's default. */
export function readFields(texts: [name: string, text: string | null][]): void {
  batch(() => texts.forEach(([name, text]) => fields.get(name)!.read(text)));
}

/** How many links have been opened. It tells a link's values from the user's own changes. */
export const openings = signal(0);

export function readLink(link: URLSearchParams): void {
  lastRead = link;
  batch(() => {
    fields.forEach(({ read }, name) => read(link.get(name)));
    openings.value = openings.peek() + 1;
  });
}
