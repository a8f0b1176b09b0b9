/** How a model is built, read from its parts. */

import { shortName } from "../../parts.ts";
import type { ModelDescription, Spec } from "../../../api/types.ts";
import { product, sum } from "../../../basics/arrays.ts";
import { ACTIVATIONS } from "../../activations.ts";

export interface Anatomy {
  norm: string;
  heads: number;
  kvHeads: number;
  activation: string;
  gated: boolean;
  /** The numbers in all of the projections' biases. */
  biases: number;
  tied: boolean;
  /** Of the blocks that have one. */
  window: number | null;
}

export const NORMS: Record<Spec["norm"], string> = { layer: "LayerNorm", rms: "RMSNorm" };

export const ARRANGEMENTS: Record<Required<Spec>["arrangement"], string> = {
  pre_norm: "Pre-norm",
  post_norm: "Post-norm",
  sandwich: "Sandwich",
  parallel: "Parallel",
};

export const normsOf = ({ parts }: ModelDescription) => parts.filter(({ op }) => op === "gain");

/** Of the tower that leads to the logits: its first block, and what lies around the blocks. */
export const drawnParts = ({ parts }: ModelDescription) =>
  parts.filter(({ stack, block }) => stack !== "encoder" && !block);

export const drawnPart = (model: ModelDescription, name: string) =>
  drawnParts(model).find((part) => shortName(part.name) === name);

export function anatomyOf({ spec, parts }: ModelDescription): Anatomy {
  const biases = parts.filter(({ op }) => op === "linear")
    .flatMap(({ weights }) => weights.filter(({ name }) => name.endsWith(".bias")));
  return {
    norm: NORMS[spec.norm],
    heads: spec.heads,
    kvHeads: spec.kv_heads,
    activation: ACTIVATIONS[spec.activation],
    gated: spec.gated,
    biases: sum(biases.map(({ shape }) => product(shape))),
    tied: spec.tied && !spec.bare,
    window: spec.windows?.find(Boolean) ?? null,
  };
}
