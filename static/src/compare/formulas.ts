/** Each count as a formula in the model's sizes, derived from its parts' weights and axes. */

import { shortName } from "../api/parts.ts";
import type { ModelDescription, PartDescription } from "../api/types.ts";
import { formatBytes, formatCount, formatFlops } from "../text/numbers.ts";
import { parametersOf } from "./anatomy.ts";

/** A constant has no symbol. */
export type Quantity = { symbol?: string; value: number };
export type Formula = Quantity | { sign: "+" | "×"; terms: Formula[] };

export interface Count {
  /** Its field in the API's `counts`, where it has one. */
  key: string;
  title: string;
  formula: Formula;
  /** From the server, not from the formula. */
  total: number;
  /** The total in a unit that suits it. */
  rounded?: string;
}

/** In the order that a product is written. */
export const SYMBOLS = {
  vocabulary: "V",
  position: "C",
  unit: "M",
  head: "H",
  kv_head: "K",
  head_channel: "h",
  channel: "d",
  block: "N",
};
const AXES = Object.keys(SYMBOLS) as (keyof typeof SYMBOLS)[];

type Shaped = Pick<PartDescription, "axes" | "shape">;

function join(sign: "+" | "×", operands: Formula[]): Formula {
  const terms = operands.flatMap((term) =>
    "sign" in term && term.sign === sign ? term.terms : [term]
  );
  return terms.length === 1 ? terms[0] : { sign, terms };
}

const plus = (...terms: Formula[]) => join("+", terms);
const times = (...terms: Formula[]) => join("×", terms);

/** The sizes of a tensor's axes, without those that count tokens. */
function factors({ axes, shape }: Shaped): Quantity[] {
  return AXES.filter((axis) => axes.includes(axis))
    .map((axis) => ({ symbol: SYMBOLS[axis], value: shape[axes.indexOf(axis)]! }));
}

/** The numbers in some tensors, with like terms collected and the longest first. */
function sizeOf(tensors: Shaped[]): Formula {
  const products = tensors.map(factors).sort((a, b) => b.length - a.length);
  const alike = Map.groupBy(products, (term) => term.map(({ symbol }) => symbol).join());
  return plus(
    ...alike.values().map(({ 0: term, length }) =>
      times(...(length > 1 ? [{ value: length }] : []), ...term)
    ),
  );
}

/** A shared weight counts for the one part that the server charges it to. */
const owned = (parts: PartDescription[]) =>
  parts.filter((part) => part.parameters > 0).flatMap((part) => part.weights);

export function countsOf({ parts, counts, spec }: ModelDescription): Count[] {
  const named = (name: string) => parts.find((part) => part.name === name)!;
  const block = parts.filter((part) => part.block === 0);
  const under = (prefix: string) => block.filter((part) => shortName(part.name).startsWith(prefix));
  const before = parts.slice(0, parts.indexOf(block[0]));
  const after = parts.slice(before.length).filter((part) => part.block === null);
  const matrices = (parts: PartDescription[]) =>
    sizeOf(parts.filter((part) => part.flops > 0).flatMap((part) => part.weights.slice(0, 1)));
  // The products that have no weights: queries with keys, and the pattern with values.
  const lookingBack = block.filter((part) => part.flops > 0 && part.weights.length === 0);
  const withOperand = (part: PartDescription): Shaped => {
    const operand = named(part.reads[0]);
    return { axes: [...part.axes, ...operand.axes], shape: [...part.shape, ...operand.shape] };
  };

  const blocks = { symbol: SYMBOLS.block, value: spec.blocks };
  const bytes = { symbol: "bytes", value: counts.weight_bytes / counts.parameters };
  const input = { symbol: "input", value: parametersOf(before) };
  const output = { symbol: "output", value: parametersOf(after) };
  const count = (
    key: Exclude<keyof typeof counts, "number_type">,
    title: string,
    formula: Formula,
    round?: (total: number) => string,
  ): Count => ({ key, title, formula, total: counts[key], rounded: round?.(counts[key]) });

  return [
    { key: "input", title: "Input tables", formula: sizeOf(owned(before)), total: input.value },
    count("attention_parameters", "Attention, per block", sizeOf(owned(under("attn")))),
    count("mlp_parameters", "MLP, per block", sizeOf(owned(under("mlp")))),
    count(
      "block_parameters",
      "One block, with its norms",
      plus(
        { symbol: "attention", value: counts.attention_parameters },
        { symbol: "MLP", value: counts.mlp_parameters },
        sizeOf(owned(under("ln"))),
      ),
    ),
    {
      key: "output",
      title: "Output: final norm, and any own table",
      formula: sizeOf(owned(after)),
      total: output.value,
    },
    count(
      "parameters",
      "All parameters",
      plus(input, times(blocks, { symbol: "block", value: counts.block_parameters }), output),
    ),
    count(
      "weight_bytes",
      `Bytes of weights, as ${counts.number_type}`,
      times(bytes, { symbol: "parameters", value: counts.parameters }),
      formatBytes,
    ),
    count(
      "kv_cache_bytes_per_token",
      "Bytes of KV cache per token",
      times(bytes, blocks, sizeOf(lookingBack.map((part) => named(part.reads[1])))),
      formatBytes,
    ),
    count(
      "flops_per_token",
      "FLOPs per token",
      times({ value: 2 }, plus(times(blocks, matrices(block)), matrices(after))),
      formatFlops,
    ),
    count(
      "flops_per_context_token",
      "Added FLOPs for each token attended to",
      times({ value: 2 }, blocks, sizeOf(lookingBack.map(withOperand))),
      formatFlops,
    ),
  ];
}

/** A line breaks only before a plus. */
function write(formula: Formula, quantity: (of: Quantity) => string, by: string): string {
  if (!("sign" in formula)) return quantity(formula);
  const terms = formula.terms.map((term) => {
    const text = write(term, quantity, by);
    return "sign" in term && term.sign === "+" ? `(${text})` : text;
  });
  return terms.join(formula.sign === "+" ? " +\u00a0" : by);
}

/** 2·M·d + M + d */
export const inSymbols = (formula: Formula) =>
  write(formula, ({ symbol, value }) => symbol ?? String(value), "·");

/** 2 × 3,072 × 768 + 3,072 + 768 */
export const inNumbers = (formula: Formula) =>
  write(formula, ({ value }) => formatCount(value), "\u202f×\u202f");
