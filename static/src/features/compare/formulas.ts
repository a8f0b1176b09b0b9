/** Each count as a formula in the model's sizes, derived from its parts' weights and axes. */

import { parametersOf, shortName } from "../../model/parts.ts";
import type { ModelDescription, PartDescription } from "../../api/types.ts";
import { sum } from "../../basics/arrays.ts";
import { formatBytes, formatCount, formatFlops } from "../../basics/numbers.ts";

/** A constant has no symbol. */
type Quantity = { symbol?: string; value: number };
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
  bucket: "B",
  unit: "M",
  head: "H",
  kv_head: "K",
  head_channel: "h",
  channel: "d",
  block: "N",
  encoder_block: "E",
};
const AXES = Object.keys(SYMBOLS) as (keyof typeof SYMBOLS)[];

type Shaped = Pick<PartDescription, "axes" | "shape">;

function join(sign: "+" | "×", operands: Formula[]): Formula {
  const terms = operands.flatMap((term) =>
    "sign" in term && term.sign === sign ? term.terms : [term]
  );
  return terms.length > 1 ? { sign, terms } : terms[0] ?? { value: 0 };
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
    ...[...alike.values()].map(({ 0: term, length }) =>
      times(...(length > 1 ? [{ value: length }] : []), ...term)
    ),
  );
}

/** A shared weight counts for the one part that the server charges it to. */
const owned = (parts: PartDescription[]) =>
  parts.filter((part) => part.parameters > 0).flatMap((part) => part.weights);

/** Every model has the same counts, in one order. Those of an encoder are 0 without one. */
export function countsOf({ parts, counts, spec }: ModelDescription): Count[] {
  const named = (name: string) => parts.find((part) => part.name === name)!;
  const first = parts.filter((part) => part.block === 0);
  const [encoder, block] = [true, false]
    .map((wanted) => first.filter(({ stack }) => (stack === "encoder") === wanted));
  // By the weight's name: with a norm after it, a projection's part is named for that norm.
  const under = (parts: PartDescription[], prefix: string) =>
    sizeOf(owned(parts).filter(({ name }) => shortName(name).startsWith(prefix)));
  const outside = parts.filter((part) => part.block === null);
  const after = outside.filter(({ name }) => /^(ln_final|logits)/.test(shortName(name)));
  const before = outside.filter((part) => !after.includes(part));
  const matrices = (parts: PartDescription[]) =>
    sizeOf(parts.filter((part) => part.flops > 0).flatMap((part) => part.weights.slice(0, 1)));
  // The products that have no weights: queries with keys, and the pattern with values.
  const products = (prefix: string) =>
    block.filter(({ name, flops, weights }) =>
      flops > 0 && weights.length === 0 && shortName(name).startsWith(prefix)
    );
  const [lookingBack, lookingAcross] = [products("attn"), products("cross_attn")];
  const withOperand = (part: PartDescription): Shaped => {
    const operand = named(part.reads[0]);
    return { axes: [...part.axes, ...operand.axes], shape: [...part.shape, ...operand.shape] };
  };

  const blocks = { symbol: SYMBOLS.block, value: spec.blocks };
  const encoderBlocks = { symbol: SYMBOLS.encoder_block, value: spec.encoder_blocks ?? 0 };
  const attention = { symbol: "attention", value: counts.attention_parameters };
  const mlp = { symbol: "MLP", value: counts.mlp_parameters };
  const withEncoder = (term: Formula) => spec.encoder_blocks ? [term] : [];
  const across = spec.blocks * sum(lookingAcross.map(({ flops }) => flops));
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
    count("attention_parameters", "Attention, per block", under(block, "attn")),
    count("cross_attention_parameters", "Cross-attention, per block", under(block, "cross_attn")),
    count("mlp_parameters", "MLP, per block", under(block, "mlp")),
    count(
      "block_parameters",
      "One block, with its norms",
      plus(
        attention,
        ...withEncoder({ symbol: "cross", value: counts.cross_attention_parameters }),
        mlp,
        under(block, "ln"),
      ),
    ),
    count(
      "encoder_block_parameters",
      "One encoder block",
      plus(attention, mlp, under(encoder, "ln")),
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
      plus(
        input,
        ...withEncoder(
          times(encoderBlocks, { symbol: "encoder", value: counts.encoder_block_parameters }),
        ),
        times(blocks, { symbol: "block", value: counts.block_parameters }),
        output,
      ),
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
      times(
        { value: 2 },
        plus(
          times(blocks, matrices(block.filter((part) => !part.on_source))),
          ...spec.bare ? [] : [matrices(after)],
        ),
      ),
      formatFlops,
    ),
    count(
      "flops_per_context_token",
      "Added FLOPs for each token attended to",
      times({ value: 2 }, blocks, sizeOf(lookingBack.map(withOperand))),
      formatFlops,
    ),
    count(
      "flops_per_source_token",
      "FLOPs per source token, once, less its attention",
      times(
        { value: 2 },
        plus(
          times(encoderBlocks, matrices(encoder)),
          times(blocks, matrices(block.filter((part) => part.on_source))),
        ),
      ),
      formatFlops,
    ),
    {
      key: "flops_across",
      title: "Added FLOPs for each source token attended to",
      formula: times({ value: 2 }, blocks, sizeOf(lookingAcross.map(withOperand))),
      total: across,
      rounded: formatFlops(across),
    },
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
