/** How a model is built, read from its parts. */

import { findPart } from "../api/parts.ts";
import type { ModelDescription, PartDescription, Spec } from "../api/types.ts";

export interface Anatomy {
  /** Rows of the learned position table, or 0 without one. */
  positionRows: number;
  rotary: boolean;
  norm: string;
  heads: number;
  kvHeads: number;
  activation: string;
  gated: boolean;
  /** The numbers in all of the projections' biases. */
  biases: number;
  tied: boolean;
}

export const NORMS: Record<Spec["norm"], string> = { layer: "LayerNorm", rms: "RMSNorm" };

const ACTIVATIONS: Record<Spec["activation"], string> = {
  gelu: "GELU",
  gelu_tanh: "GELU",
  relu: "ReLU",
  silu: "SiLU",
};

export const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);
export const product = (values: number[]) => values.reduce((a, b) => a * b, 1);

export const parametersOf = (parts: PartDescription[]) => sum(parts.map((part) => part.parameters));

export function anatomyOf(model: ModelDescription): Anatomy {
  const part = (name: string) => findPart(model, 0, name);
  const has = (op: string) => model.parts.some((part) => part.op === op);
  const biases = model.parts.filter(({ op }) => op === "linear")
    .flatMap(({ weights }) => weights.filter(({ name }) => name.endsWith(".bias")));
  return {
    positionRows: part("pos_embed")?.weights[0].shape[0] ?? 0,
    rotary: has("rotate"),
    norm: NORMS[model.spec.norm],
    heads: part("attn.q")!.shape[1]!,
    kvHeads: part("attn.k")!.shape[1]!,
    activation: ACTIVATIONS[model.spec.activation],
    gated: has("multiply"),
    biases: sum(biases.map(({ shape }) => product(shape))),
    tied: part("logits")!.weights[0].name === part("embed")!.weights[0].name,
  };
}
