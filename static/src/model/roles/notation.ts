/** What the entries of the table share. */

import type { PartDescription, Spec } from "../../api/types.ts";
import { product as productOf } from "../../basics/arrays.ts";
import { formatCount as n } from "../../basics/numbers.ts";
import { sublayerOf } from "../parts.ts";
import type { Subject } from "./entry.ts";

export const sentences = (...all: unknown[]) => all.filter(Boolean).join(" ");

/** A setting, to four digits. */
export const short = (value: number) => n(Number(value.toPrecision(4)));

export const isBias = (weight: string) => weight.endsWith(".bias");
export const plusBias = ({ weights }: PartDescription) =>
  weights.some(({ name }) => isBias(name)) ? " + b" : "";

/** How many numbers a matrix product reads for each token. Its weight has the outputs first. */
export const inputsOf = ({ weights, axes }: PartDescription) =>
  productOf(weights[0].shape.slice(axes.length - 1));

export function product(part: PartDescription, input: string): string {
  const rows = inputsOf(part);
  return `${input} W_${n(rows)}×${n(productOf(part.weights[0].shape) / rows)}${plusBias(part)}`;
}

export const weighted = (inputs: string) =>
  `Each of ${inputs} is multiplied by its own learned weight, and the products are added up.`;

export const capped = (cap: unknown, input: string) => `${cap} tanh ( ${input} / ${cap} )`;

/** What stands between a sub-layer's last product and the stream, if anything does. */
export const beforeAdding = ({ arrangement, write_scale = 1 }: Spec) =>
  arrangement === "sandwich" || arrangement === "output_norm"
    ? "norm"
    : write_scale !== 1 && "multiplier";

/** Where a sub-layer's last product goes. */
export function added(spec: Spec): string {
  const first = { norm: "normalised, then ", multiplier: "scaled, then ", none: "" };
  return `${first[beforeAdding(spec) || "none"]}added to the stream`;
}

/** A factor on the stream, as the root of the width where it is one. */
export function timesFactor({ width }: Spec, factor: number): string {
  const power = Math.log(factor) / Math.log(width);
  if (Math.abs(Math.abs(power) - 0.5) > 1e-6) return `× ${Number(factor.toPrecision(5))}`;
  return `${power > 0 ? "×" : "/"} √{ ${n(width)} }`;
}

const SUBLAYERS: Record<string, { noun: string; words?: string; symbol?: string }> = {
  attention: { noun: "attention" },
  cross_attention: { noun: "cross-attention", symbol: "cross" },
  mlp: { noun: "MLP", words: "the MLP" },
};

/** What the part's sub-layer is called: alone, in a sentence and in a formula. */
export function writer({ model, part, sublayer }: Subject) {
  const own = SUBLAYERS[sublayer!] ?? { noun: sublayerOf(model, part)!.title.toLowerCase() };
  return { words: own.noun, symbol: own.noun, ...own };
}

/** With a norm after it, a projection is no longer what its sub-layer adds to the stream. */
export const writeNoun = (subject: Subject) =>
  subject.part.junction === "adds" ? writer(subject).noun : "write";

/** What the scores are divided by. A config that gives a multiplier has no root worth showing. */
export function scoreDivisor(spec: Spec, root: (width: string) => string): string {
  const width = spec.score_width ?? spec.head_width;
  const isRoot = Number.isInteger(width) && width <= 1024;
  return isRoot ? root(`${width}`) : `${Number(Math.sqrt(width).toPrecision(4))}`;
}
