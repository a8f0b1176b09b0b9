/** Edits as the address spells them: `zero blocks.9.attn.z :,6;scale embed -1 value:2`. */

import type { Codec } from "../linked.ts";
import { type Edit, KINDS } from "./edit.ts";
import { readRecords, writeRecords } from "../../basics/records.ts";

const SETTINGS = {
  value: "number or numbers",
  source: "string",
  baseline: "string",
  model: "string",
  at: "number",
  seed: "number",
  to: "string",
  length: "number",
  held: "string",
};

export function spelled(edits: Edit[]): string {
  return writeRecords(
    edits.map((
      { kind, name, index, value, source, baseline, model, at, seed, to, length, held },
    ) => ({
      words: [kind, name, index].filter(Boolean),
      settings: { value, source, baseline, model, at, seed, to, length, held },
    })),
  );
}

export const editList: Codec<Edit[]> = {
  format: spelled,
  parse(text) {
    const edits = readRecords(text, SETTINGS)?.map(({ words, settings }) => {
      const [kind, name, index = "", extra] = words;
      const known = KINDS.find((each) => each === kind);
      return known && name && !extra ? { kind: known, name, index, ...settings } : null;
    });
    return edits?.every((edit) => edit !== null) ? edits : undefined;
  },
};
