/** What wrote each stretch of the written text, as the address holds it. */

import type { ModelDescription } from "../api/types.ts";
import { type Edit, targetOf } from "./edits/edit.ts";
import { editList, spelled } from "./edits/link.ts";
import { readRecords, writeRecords } from "../basics/records.ts";
import { type Codec, whole } from "./linked.ts";

/** Everything besides the prompt that decides which token is written. */
export interface Writer {
  /** Spelled as in a link. */
  edits?: string;
  /** `off`, where they were taken away. */
  positions?: string;
  /** The save, for a folder that can be saved again. */
  revision?: string;
  /** 0 takes the likeliest, and needs none of the next three. A forced token has none. */
  temperature?: number;
  top_k?: number;
  top_p?: number;
  seed?: number;
}

/** It lasts until the next one starts. */
export interface Stretch extends Writer {
  start: number;
}

const SETTINGS = {
  temperature: "number",
  top_k: "number",
  top_p: "number",
  seed: "number",
  positions: "string",
  revision: "string",
  edits: "string",
};
const NAMES = Object.keys(SETTINGS) as (keyof Writer)[];

/** `5 temperature:1 seed:7;8;9 temperature:0 edits:"zero embed 0"` */
export const stretches: Codec<Stretch[]> = {
  format: (list) =>
    writeRecords(list.map(({ start, ...settings }) => ({ words: [`${start}`], settings }))),
  parse(text) {
    const list = readRecords(text, SETTINGS)
      ?.map(({ words, settings }) => ({ start: whole.parse(words.join(" "))!, ...settings }));
    return list?.every(({ start }) => start !== undefined) ? list : undefined;
  },
};

export const isForced = ({ temperature }: Writer) => temperature === undefined;

export const editsOf = ({ edits = "" }: Writer): Edit[] => editList.parse(edits) ?? [];

const differ = (one: Writer, other: Writer) => NAMES.some((name) => one[name] !== other[name]);

/** With this writer from `start` on. */
export function continued(list: Stretch[], start: number, writer: Writer | null): Stretch[] {
  const kept = list.filter((stretch) => stretch.start < start);
  const last = kept.at(-1);
  return !writer || last && !differ(last, writer) ? kept : [...kept, { start, ...writer }];
}

/** Whether both write the same up to `stop`. An edit cannot change its own token, or earlier ones. */
export function writeAlike(
  model: ModelDescription,
  one: Writer,
  other: Writer,
  stop: number,
): boolean {
  const reaches = (edit: Edit) => {
    const target = targetOf(model, edit);
    return target?.stack === "encoder" || (target?.token ?? target?.query ?? -1) < stop - 1;
  };
  const [first, second] = [one, other]
    .map((writer) => ({ ...writer, edits: spelled(editsOf(writer).filter(reaches)) }));
  return !differ(first, second);
}
