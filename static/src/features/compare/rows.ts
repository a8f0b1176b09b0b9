/** The rows of a block's drawing. Compared models have the same ones, so that drawings line up. */

import type { ModelDescription } from "../../api/types.ts";
import { counted, formatCount } from "../../basics/numbers.ts";
import { anatomyOf, drawnPart } from "../../model/roles/designs/anatomy.ts";
import type { Topic } from "../../model/roles/designs/topics.ts";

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
  /** The topics whose numbers it carries. */
  marks?: Topic["id"][];
  /** It is left out unless one of the models has it. */
  rare?: boolean;
  /** How it meets the residual stream. One that `rescales` it lies across it. */
  stream?: "starts" | "reads" | "reads early" | "adds" | "rescales" | "ends";
  /** It lies across only the first plates of the row under it, this many. */
  across?: number;
  /** Of the space under it, where something is drawn there. */
  gap?: number;
}

/** Narrower than this, a plate could not hold its label. */
const LEAST_KV_SHARE = 0.44;

function everyRow(model: ModelDescription): Row[] {
  const { norm, heads, kvHeads, gated, activation, tied, window } = anatomyOf(model);
  const { spec } = model;
  const { arrangement, positions, bare, rotary_width, head_width } = spec;
  const [post, sandwich] = [arrangement === "post_norm", arrangement === "sandwich"];
  function plate(partName: string, name: string, size?: string, share?: number): Plate[] {
    const part = drawnPart(model, partName);
    if (!part) return [];
    const projects = part.op === "linear" && part.block !== null;
    return [{ name, size, share, bias: projects ? part.weights.length > 1 : undefined }];
  }
  const table = (partName: string, name: string) =>
    plate(partName, name, drawnPart(model, partName)?.weights[0]?.shape.map(formatCount).join("×"));
  const kvShare = Math.max(kvHeads / heads, LEAST_KV_SHARE);
  const [wide, narrow] = [formatCount(spec.units), formatCount(spec.width)];

  const before = (id: string, stream: Row["stream"], gap: number): Row => ({
    id,
    plates: post ? [] : [{ name: norm }],
    absent: "no norm first",
    topic: "norm",
    stream,
    gap,
  });
  /** A step's last projection, and any norm after it. */
  const writing = (id: string, ln: string, name: string, own: Partial<Row>): Row[] => [
    {
      id,
      plates: plate(sandwich ? `${ln}_post.in` : id, name, narrow),
      topic: "biases",
      stream: sandwich ? undefined : "adds",
      ...own,
    },
    {
      id: `${ln}_after`,
      plates: post ? plate(`${ln}.out`, norm, "of the sum") : plate(`${ln}_post.out`, norm),
      absent: "no norm after",
      topic: "wiring",
      marks: ln === "ln1" && post ? ["wiring"] : ln === "ln2" && post ? ["norm"] : [],
      rare: true,
      stream: post ? "rescales" : "adds",
    },
  ];
  const [crossOut, crossNorm] = writing("cross_attn_out", "ln_cross", "Cross-attention", {});
  const mask = !spec.causal ? ", no mask" : window ? `, window ${formatCount(window)}` : "";
  const scale = spec.embedding_scale === 1 ? "" : ` × ${Number(spec.embedding_scale!.toFixed(1))}`;
  const readout = spec.logit_cap ? "logits.uncapped" : "logits";
  const unembedding = spec.logit_cap ? "Unembedding, cap" : "Unembedding";

  return [
    {
      id: "embed",
      plates: bare ? [{ name: "Input x", size: narrow }] : table("embed", `Embedding${scale}`),
      stream: "starts",
    },
    {
      id: "pos_embed",
      plates: table("pos_embed", positions === "learned" ? "Position table" : "Sine waves"),
      absent: "no position table",
      topic: "positions",
      marks: positions === "rotary" || positions === "relative" ? [] : ["positions"],
      stream: "adds",
    },
    { ...before("ln1", "reads", 26), marks: post ? [] : ["norm"] },
    {
      id: "qkv",
      plates: [
        ...plate("attn.q", "Q", `${heads}`),
        ...plate("attn.k", "K", `${kvHeads}`, kvShare),
        ...plate("attn.v", "V", `${kvHeads}`, kvShare),
      ],
      topic: "attention",
      stream: post ? "reads" : undefined,
    },
    {
      id: "head_norms",
      plates: plate("attn.q_norm.out", "Norm Q and K"),
      absent: "no norm on Q and K",
      across: 2,
      topic: "scaling",
      rare: true,
    },
    {
      id: "rotate",
      plates: [
        ...plate(
          "attn.rot_q",
          "Rotate Q and K",
          rotary_width && rotary_width < head_width ? `${rotary_width}/${head_width}` : undefined,
        ),
        ...table("pos_bias", "Distance bias"),
      ],
      absent: "no rotation",
      across: 2,
      topic: "positions",
      marks: positions === "rotary" || positions === "relative" ? ["positions"] : [],
    },
    {
      id: "heads",
      plates: plate("attn.pattern", `Attention${mask}`, counted(heads, "head")),
      topic: "attention",
      marks: ["attention", "mask", "scaling"],
    },
    ...writing("attn_out", "ln1", "Output projection", { marks: ["biases"] }),
    {
      id: "cross_inputs",
      plates: [
        ...plate("cross_attn.scores", post ? "Stream" : norm, "to Q", 1.05),
        ...plate("cross_attn.scores", "Encoder", "to K, V"),
      ],
      absent: "no encoder",
      topic: "towers",
      rare: true,
      stream: "reads",
      gap: 18,
    },
    {
      ...crossOut,
      absent: "no cross-attention",
      topic: "towers",
      marks: ["towers"],
      rare: true,
    },
    crossNorm,
    {
      ...before("ln2", arrangement === "parallel" ? "reads early" : "reads", 18),
      marks: post ? [] : ["wiring"],
    },
    {
      id: "up",
      plates: [
        ...plate("mlp.pre", gated ? "Gate" : "Up projection", wide),
        ...plate("mlp.pre_linear", "Up", wide),
      ],
      topic: "mlp",
      stream: post ? "reads" : undefined,
    },
    {
      id: "activation",
      plates: [{ name: gated ? `${activation}(gate) × up` : activation }],
      topic: "mlp",
      marks: ["mlp"],
    },
    ...writing("mlp_out", "ln2", "Down projection", {}),
    {
      id: "ln_final",
      plates: plate("ln_final.out", norm),
      absent: "no final norm",
      topic: "norm",
      stream: "ends",
      gap: 26,
    },
    {
      id: "logits",
      plates: bare
        ? [{ name: "Output", size: narrow }]
        : tied
        ? plate(readout, unembedding, "tied")
        : table(readout, unembedding),
      topic: "tying",
      marks: ["tying"],
      stream: post || bare ? "ends" : undefined,
    },
  ];
}

/** From the bottom up. `beside` holds every model that is compared. */
export function rowsOf(model: ModelDescription, beside: ModelDescription[]): Row[] {
  const all = beside.map(everyRow);
  const kept = everyRow(model)
    .filter(({ rare }, at) => !rare || all.some((rows) => rows[at].plates.length > 0));
  // A block alone differs in its towers though no drawing has a row for cross-attention.
  if (!kept.some(({ marks }) => marks?.includes("towers"))) kept[0].marks = ["towers"];
  return kept;
}
