/** One cell in words: its name, what it is called in a formula, and how it comes about. */

import type { ModelDescription } from "../../api/types.ts";
import { type Described, ownerOf } from "../cells.ts";
import { type Names, said } from "./entry.ts";
import { isBias } from "./notation.ts";
import { OPS } from "./ops.ts";
import { roleOf, subjectOf } from "./table.ts";

/** Of a part or a weight. */
function names(model: ModelDescription, name: string): Names {
  const part = ownerOf(model, name);
  if (!part) return [name, name];
  const [role, subject] = [roleOf(part), subjectOf(model, part)];
  if (part.name === name) {
    return [said(role.cell ?? false, subject) || part.title, said(role.noun, subject)];
  }
  return isBias(name) ? ["Bias", "bias"] : role.weight ?? ["Weight", "weight"];
}

/** The engine's descriptions of the numbers that are not cells, where a shorter one will do. */
const NUMBERS: Record<string, string> = {
  "minus the log of the row's sum of exp": "−log Σ exp(row)",
  "minus the log of the chosen experts' sum of exp": "−log Σ exp(chosen)",
  "minus the log of all the experts' sum of exp": "−log Σ exp(all)",
  "minus the mean": "−mean",
  "added to the gain": "offset",
  "radians per position": "speed",
};

export const titleOf = (model: ModelDescription, name: string) => names(model, name)[0];

export const nounOf = (model: ModelDescription, { name }: { name: string }) =>
  NUMBERS[name] ?? names(model, name)[1];

const AXES: Record<string, string> = {
  head_channel: "channel",
  rotary_channel: "channel",
  kv_head: "head",
  dense_unit: "unit",
  vocabulary: "token id",
};
export const axisName = (axis: string) => AXES[axis] ?? axis.replaceAll("_", " ");

/** `trained` is whether the weights were, as the server says of each. */
export function howItComes(
  model: ModelDescription,
  { part, isWeight }: Described,
  trained: boolean,
): string {
  if (isWeight) {
    return `It was ${trained ? "learned in training" : "given, not learned"}, ` +
      "and is the same for every prompt. The walk ends here.";
  }
  const subject = subjectOf(model, part);
  return said(roleOf(part).comes ?? false, subject) ||
    said(OPS[part.op] ?? "It is worked out from the terms below.", subject);
}
