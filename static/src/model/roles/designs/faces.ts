/** What a layer's plates say in the comparison, by its role. Any other has its title and size. */

import type { ModelDescription } from "../../../api/types.ts";
import { counted, formatCount } from "../../../basics/numbers.ts";
import { ACTIVATIONS } from "../../activations.ts";
import { sublayerOf } from "../../parts.ts";
import { type Layer, type Panel, rowSize } from "../../layers.ts";
import { NORMS } from "./choices.ts";

export interface Label {
  name: string;
  size?: string;
  /** Its plate's width, against its neighbours'. */
  share?: number;
}

export interface Face {
  /** Layers with the same row, in the same kind of sub-layer, line up. The first is drawn. */
  row: string;
  /** What a click on it opens. */
  topic?: string;
  /** What a model that lacks it says there. */
  absent: string;
  /** It lies across only this many plates of the row under it. */
  across?: number;
  /** One for each plate. */
  labels(layer: Layer, model: ModelDescription): Label[];
}

/** Narrower than this, a plate could not hold its label. */
const LEAST_SHARE = 0.44;

const widthOf = ({ panels: [panel] }: Layer) => panel && formatCount(rowSize(panel.part));
const tableOf = ({ parts }: Layer) =>
  parts.flatMap(({ weights }) => weights)[0]?.shape.map(formatCount).join("×");

const plain = (layer: Layer) => [{ name: layer.title, size: widthOf(layer) }];
const written: Face["labels"] = (layer, { spec: { write_scale: by = 1 } }) => [
  { name: by === 1 ? layer.title : `${layer.title} × ${by}`, size: widthOf(layer) },
];
const normed: Face["labels"] = ({ role }, { spec }) => [
  { name: NORMS[spec.norm], size: role === "sum_norm" ? "of the sum" : "" },
];
const byHead = ({ letter, part, breadth }: Panel) => (
  { name: letter!, size: `${part.shape[1]}`, share: Math.max(breadth, LEAST_SHARE) }
);

const after = { row: "after", topic: "wiring", absent: "no norm after", labels: normed };
const turned = { row: "rotation", topic: "positions", absent: "no rotation", across: 2 };
const crossInputs: Partial<Face> = {
  row: "inputs",
  topic: "towers",
  absent: "no encoder",
  labels: ({ role }, { spec }) => [
    { name: role === "norm" ? NORMS[spec.norm] : "Stream", size: "to Q", share: 1.05 },
    { name: "Encoder", size: "to K, V" },
  ],
};

/** A sub-layer's role may come first. `null` for what is not drawn. */
const FACES: Record<string, Partial<Face> | null> = {
  tokens: null,
  blocks: null,
  probabilities: null,
  input: { row: "embedding", labels: (layer) => [{ name: "Input x", size: widthOf(layer) }] },
  embedding: {
    labels: (layer, { spec: { embedding_scale: scale = 1 } }) => [{
      name: scale === 1 ? "Embedding" : `Embedding × ${Number(scale.toFixed(1))}`,
      size: tableOf(layer),
    }],
  },
  token_type: {
    topic: "embedding",
    absent: "no token types",
    labels: (layer) => [{ name: "Token types", size: tableOf(layer) }],
  },
  embedding_norm: { topic: "embedding", absent: "no norm on the embeddings", labels: normed },
  positions: {
    topic: "positions",
    absent: "no position table",
    labels: (layer) => [
      { name: tableOf(layer) ? "Position table" : "Sine waves", size: tableOf(layer) },
    ],
  },
  norm: { topic: "norm", absent: "no norm first", labels: normed },
  sum_norm: after,
  output_norm: after,
  projections: { topic: "attention", labels: ({ panels }) => panels.map(byHead) },
  head_norms: {
    topic: "scaling",
    absent: "no norm on Q and K",
    across: 2,
    labels: (
      _,
      { spec },
    ) => [{ name: "Norm Q and K", size: spec.heads_normed_together ? "as one" : "" }],
  },
  rotation: {
    ...turned,
    labels: (_, { spec, sizes: { rotary_channel: some, head_channel: all } }) => [
      {
        name: spec.unturned_blocks?.length ? "Rotate, in some" : "Rotate Q and K",
        size: some < all ? `${some}/${all}` : "",
      },
    ],
  },
  distance_bias: {
    ...turned,
    labels: (layer) => [{ name: "Distance bias", size: tableOf(layer) }],
  },
  weighing: {
    topic: "attention",
    labels({ parts: [{ mask }] }, { spec, sizes }) {
      const window = spec.windows?.find(Boolean);
      const reach = !mask ? ", no mask" : window ? `, window ${formatCount(window)}` : "";
      return [{ name: `Attention${reach}`, size: counted(sizes.head, "head") }];
    },
  },
  output_projection: { topic: "biases", labels: written },
  "cross_attention.norm": crossInputs,
  "cross_attention.projections": crossInputs,
  "cross_attention.weighing": null,
  "cross_attention.output_projection": {
    topic: "towers",
    absent: "no cross-attention",
    labels: (layer) => [{ name: "Cross-attention", size: widthOf(layer) }],
  },
  widening: {
    topic: "mlp",
    labels: (layer) =>
      layer.slots > 1
        ? ["Gate", "Up"].map((name) => ({ name, size: widthOf(layer) }))
        : plain(layer),
  },
  units: {
    topic: "mlp",
    absent: "the units are the experts’",
    labels: (_, { spec: { activation, gated } }) => [
      { name: ACTIVATIONS[activation] + (gated ? "(gate) × up" : "") },
    ],
  },
  routing: {
    row: "routing",
    topic: "experts",
    absent: "no router",
    labels: (_, { sizes }) => [{ name: "Router", size: `${sizes.choice} of ${sizes.expert}` }],
  },
  experts: {
    row: "widening",
    topic: "experts",
    labels: (_, { sizes }) => [
      { name: "Gated experts", size: `${sizes.expert} × ${formatCount(sizes.unit)} units` },
    ],
  },
  expert_sum: { row: "down_projection", topic: "experts", labels: written },
  down_projection: { topic: "biases", labels: written },
  head_layer: { topic: "task", absent: "no layer before the logits" },
  classifier: {
    row: "unembedding",
    topic: "task",
    labels: (layer) => [{ name: "Classifier", size: tableOf(layer) }],
  },
  outputs: null,
  final_norm: { topic: "norm", absent: "no final norm", labels: normed },
  unembedding: {
    topic: "tying",
    labels: (layer, { spec }) => [{
      name: spec.logit_cap ? "Unembedding, cap" : "Unembedding",
      size: spec.tied ? "tied" : tableOf(layer),
    }],
  },
  output: { row: "unembedding", topic: "tying" },
};

/** The rows that may carry a topic's number: the first that a model has, or else lacks. */
export const MARKED: Record<string, string[]> = {
  embedding: ["input.token_type", "input.embedding_norm"],
  positions: ["input.positions", "attention.rotation"],
  norm: ["attention.norm", "mlp.after"],
  multipliers: ["input.embedding"],
  experts: ["mlp.routing"],
  task: ["output.head_layer", "output.unembedding"],
  wiring: ["mlp.norm", "attention.after"],
  attention: ["attention.weighing"],
  mask: ["attention.weighing"],
  scaling: ["attention.weighing"],
  towers: ["cross_attention.output_projection"],
  mlp: ["mlp.units", "mlp.widening"],
  biases: ["attention.output_projection"],
  tying: ["output.unembedding"],
};

/** The role of the sub-layer that a layer is in, if it is in one. */
export const groupOf = (model: ModelDescription, { parts: [part] }: Layer) =>
  part && sublayerOf(model, part)?.role;

export function faceOf(layer: Layer, group: string): Face | null {
  const own = [`${group}.${layer.role}`, layer.role].find((key) => key in FACES);
  const usual = { absent: `no ${layer.title.toLowerCase()}`, labels: plain };
  return own ? FACES[own] && { ...usual, row: layer.role, ...FACES[own] } : {
    ...usual,
    row: layer.step,
  };
}
