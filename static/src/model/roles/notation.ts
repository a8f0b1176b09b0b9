/** What the descriptions of parts share. */

import type { PartDescription, Spec } from "../../api/types.ts";
import { ACTIVATIONS } from "../activations.ts";
import { formatCount as n } from "../../basics/numbers.ts";

export type Description = [title: string, sentence: string, ...formula: string[]];
export type Describe = (spec: Spec, part: PartDescription) => Description;

export const activation = ({ activation }: Spec) =>
  activation === "gelu_tanh" ? "GELU_tanh" : ACTIVATIONS[activation];

export const hasBias = (part: PartDescription) =>
  part.weights.some(({ name }) => name.endsWith(".bias"));

export const product = (part: PartDescription, input: string, rows: number, columns: number) =>
  `${input} W_${n(rows)}×${n(columns)}${hasBias(part) ? " + b" : ""}`;

export const capped = (cap: number, input: string) => `${cap} tanh ( ${input} / ${cap} )`;

/** Where a sub-layer's last product goes. */
export const added = ({ arrangement }: Spec) =>
  arrangement === "sandwich" ? "normalised, then added to the stream" : "added to the stream";

/** A factor on the stream, as the root of the width where it is one. */
export function timesFactor({ width }: Spec, factor: number): string {
  const power = Math.log(factor) / Math.log(width);
  if (Math.abs(Math.abs(power) - 0.5) > 1e-6) return `× ${Number(factor.toPrecision(5))}`;
  return `${power > 0 ? "×" : "/"} √{ ${n(width)} }`;
}
