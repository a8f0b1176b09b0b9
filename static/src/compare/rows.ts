/** The rows of a block's drawing. Every model has the same ones, so that drawings line up. */

import { findPart } from "../api/parts.ts";
import type { ModelDescription } from "../api/types.ts";
import { counted, formatCount } from "../text/numbers.ts";
import type { Anatomy } from "./anatomy.ts";
import type { Topic } from "./topics.ts";

export interface Plate {
  name: string;
  size?: string;
  /** Its width, against its neighbours in the row. */
  share?: number;
  /** Given for a block's projections only. */
  bias?: boolean;
}

export interface Row {
  id: string;
  /** Empty where the model lacks this part, which `absent` then says. */
  plates: Plate[];
  absent?: string;
  topic?: Topic["id"];
  /** It carries its topic's number. */
  marked?: boolean;
  /** How it meets the residual stream. */
  stream?: "starts" | "reads" | "adds" | "ends";
  /** It lies across only the first plates of the row under it, this many. */
  across?: number;
  /** Of the space under it, where something is drawn there. */
  gap?: number;
}

/** Narrower than this, a plate could not hold its label. */
const LEAST_KV_SHARE = 0.44;

/** From the bottom up. */
export function rowsOf(model: ModelDescription, anatomy: Anatomy): Row[] {
  const { norm, heads, kvHeads, gated, activation, rotary, tied } = anatomy;
  const { width, units } = model.spec;
  function plate(partName: string, name: string, size?: string, share?: number): Plate[] {
    const part = findPart(model, 0, partName);
    if (!part) return [];
    const projects = part.op === "linear" && part.block !== null;
    return [{ name, size, share, bias: projects ? part.weights.length > 1 : undefined }];
  }
  const table = (partName: string, name: string) =>
    plate(
      partName,
      name,
      findPart(model, 0, partName)?.weights[0].shape.map(formatCount).join("×"),
    );
  const kvShare = Math.max(kvHeads / heads, LEAST_KV_SHARE);
  const [wide, narrow] = [formatCount(units), formatCount(width)];

  return [
    { id: "embed", plates: table("embed", "Embedding"), stream: "starts" },
    {
      id: "pos_embed",
      plates: table("pos_embed", "Position table"),
      absent: "no position table",
      topic: "positions",
      marked: !rotary,
      stream: "adds",
    },
    { id: "ln1", plates: [{ name: norm }], topic: "norm", marked: true, stream: "reads", gap: 26 },
    {
      id: "qkv",
      plates: [
        ...plate("attn.q", "Q", `${heads}`),
        ...plate("attn.k", "K", `${kvHeads}`, kvShare),
        ...plate("attn.v", "V", `${kvHeads}`, kvShare),
      ],
      topic: "attention",
    },
    {
      id: "rotate",
      plates: plate("attn.rot_q", "Rotate Q and K"),
      absent: "no rotation",
      across: 2,
      topic: "positions",
      marked: rotary,
    },
    {
      id: "heads",
      plates: plate("attn.pattern", "Attention", counted(heads, "head")),
      topic: "attention",
      marked: true,
    },
    {
      id: "attn_out",
      plates: plate("attn_out", "Output projection", narrow),
      topic: "biases",
      marked: true,
      stream: "adds",
    },
    { id: "ln2", plates: [{ name: norm }], topic: "norm", stream: "reads", gap: 18 },
    {
      id: "up",
      plates: [
        ...plate("mlp.pre", gated ? "Gate" : "Up projection", wide),
        ...plate("mlp.pre_linear", "Up", wide),
      ],
      topic: "mlp",
    },
    {
      id: "activation",
      plates: [{ name: gated ? `${activation}(gate) × up` : activation }],
      topic: "mlp",
      marked: true,
    },
    {
      id: "mlp_out",
      plates: plate("mlp_out", "Down projection", narrow),
      topic: "biases",
      stream: "adds",
    },
    { id: "ln_final", plates: [{ name: norm }], topic: "norm", stream: "ends", gap: 26 },
    {
      id: "logits",
      plates: tied ? plate("logits", "Unembedding", "tied") : table("logits", "Unembedding"),
      topic: "tying",
      marked: true,
    },
  ];
}
