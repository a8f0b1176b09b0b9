/** The selection as the text of a link. Whatever cannot be read falls back to its default. */

import { batch, type Signal } from "@preact/signals";
import * as selection from "./selection.ts";

interface Field {
  read(text: string | null): void;
  /** `null` at the default. */
  write(): string | null;
}

function field<T>(
  signal: Signal<T>,
  parse: (text: string) => T | undefined,
  format: (value: T) => string = String,
): Field {
  const initial = signal.peek();
  const write = (value: T) => (value === null ? null : format(value));
  return {
    read(text) {
      const value = (text === null ? undefined : parse(text)) ?? initial;
      if (write(value) !== write(signal.peek())) signal.value = value;
    },
    write: () => (write(signal.value) === write(initial) ? null : write(signal.value)),
  };
}

const asIs = (text: string) => text;
const whole = (text: string) => (/^\d+$/.test(text) ? Number(text) : undefined);
const wholes = (
  text: string,
) => (/^\d+(,\d+)*$/.test(text) ? text.split(",").map(Number) : undefined);
const rounded = (value: number) => String(Number(value.toFixed(3)));

function between(least: number, most: number) {
  return (
    text: string,
  ) => (parseFloat(text) >= least && parseFloat(text) <= most ? parseFloat(text) : undefined);
}

function oneOf<T extends string>(...choices: T[]) {
  return (text: string) => choices.find((choice) => choice === text);
}

function parseView(text: string): selection.View | undefined {
  const [turn, tilt, zoom, x, y] = text.split(",").map(parseFloat);
  const valid = [turn, tilt, zoom, x, y].every(Number.isFinite) && zoom > 0;
  return valid ? { turn, tilt, zoom, x, y } : undefined;
}

function formatView({ turn, tilt, zoom, x, y }: selection.View): string {
  return [turn, tilt, zoom, x, y].map(rounded).join();
}

const FIELDS = Object.entries({
  model: field(selection.model, (text) => text || undefined),
  block: field(selection.block, whole),
  position: field(selection.position, whole),
  head: field(selection.head, whole),
  part: field(selection.part, asIs),
  explode: field(selection.explode, between(0, 1), rounded),
  view: field(selection.view, parseView, formatView),
  first: field(selection.firstToken, oneOf("thin", "full", "hidden")),
  histogram: field(selection.histogram, oneOf("probabilities", "logits")),
  temperature: field(selection.temperature, between(0, selection.MAX_TEMPERATURE), rounded),
  ids: field(selection.ids, wholes),
  prompt: field(selection.prompt, asIs),
});

export function writeLink(): URLSearchParams {
  const link = new URLSearchParams();
  for (const [name, { write }] of FIELDS) {
    const text = write();
    if (text !== null) link.set(name, text);
  }
  return link;
}

export function readLink(link: URLSearchParams): void {
  batch(() => FIELDS.forEach(([name, { read }]) => read(link.get(name))));
}
