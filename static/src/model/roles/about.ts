/** Each part in plain words, and its formula with a model's sizes. */

import { shortName } from "../parts.ts";
import type { PartDescription, Spec } from "../../api/types.ts";
import { formatCount as n } from "../../basics/numbers.ts";
import { ATTENTION } from "./attention.ts";
import { activation, added, capped, type Describe, product, timesFactor } from "./notation.ts";
import { relativeBias, rotary, sinusoid, table } from "./positions.ts";
import { norm, normedWrite, STREAM, sum } from "./stream.ts";

interface About {
  title: string;
  sentence: string;
  /** In the notation of `Formula`. */
  formula: string[];
}

const unembedding: Describe = (spec, part) => [
  "Unembedding",
  `Gives each of the ${n(spec.vocabulary)} tokens a score, its logit, for coming next.` +
  (spec.tied ? " It uses the embedding's table again." : ""),
  `${spec.logit_cap ? "uncapped" : "logits"} = ${product(part, "x", spec.width, spec.vocabulary)}`,
];

const PARTS: Record<string, Describe> = {
  ...ATTENTION,
  ...STREAM,
  "embed": (spec) => {
    const scale = spec.embedding_scale ?? 1;
    return [
      "Embedding",
      `Each token's id picks one row of a learned table. That row${
        scale === 1 ? "" : ", times a fixed scale,"
      } is the token's first vector.${spec.encoder_blocks ? " Both towers use this table." : ""}`,
      `E_${n(spec.vocabulary)}×${n(spec.width)} [ id ] ${
        scale === 1 ? "" : timesFactor(spec, scale)
      }`,
    ];
  },
  "pos_embed": table,
  "mlp.pre": (spec, part) => [
    spec.gated ? "Gate projection" : "Up projection",
    `Measures each token's vector against ${
      n(spec.units)
    } learned directions, one for each MLP unit.`,
    `${spec.gated ? "gate" : "up"} = ${product(part, "x", spec.width, spec.units)}`,
  ],
  "mlp.pre_linear": (spec, part) => [
    "Up projection",
    "A second measurement for each MLP unit: the amount that its gate may let through.",
    `up = ${product(part, "x", spec.width, spec.units)}`,
  ],
  "mlp.gate": (spec) => [
    "MLP gates",
    "A gate opens where its input is positive, and stays nearly shut where it is negative.",
    `${activation(spec)} ( gate_${n(spec.units)} )`,
  ],
  "mlp.post": (spec) => [
    "MLP units",
    spec.gated
      ? "Each unit is its gate times its up projection. The MLP works on each token alone."
      : `A unit fires where its input is positive, and ${
        spec.activation === "relu" ? "is" : "stays near"
      } 0 elsewhere. The MLP works on each token alone.`,
    `${activation(spec)} ( ${
      spec.gated ? `gate_${n(spec.units)} ) × up_${n(spec.units)}` : `up_${n(spec.units)} )`
    }`,
  ],
  "mlp_out": (spec, part) => [
    "Down projection",
    `Each unit writes its own direction, as strongly as it fired. The sum is ${added(spec)}.`,
    product(part, "units", spec.units, spec.width),
  ],
  "logits": unembedding,
  "logits.uncapped": unembedding,
  "probs": (spec) => [
    "Probabilities",
    "Softmax turns the logits into probabilities that sum to 1 over the whole vocabulary.",
    `softmax ( logits_${n(spec.vocabulary)} )`,
  ],
};

const OPS: Record<string, Describe> = {
  divisor: norm,
  normalize: norm,
  gain: norm,
  turn: rotary,
  rotate: rotary,
  sinusoid,
  relative_bias: relativeBias,
  cap: ({ logit_cap }) => [
    "Capped logits",
    `A soft cap leaves small logits nearly as they are, and keeps every one within ±${logit_cap}.`,
    `logits = ${capped(logit_cap!, "uncapped")}`,
  ],
};

function describer({ name, op, weights }: PartDescription): Describe {
  const short = shortName(name).replace(/^cross_/, "");
  if (op in OPS) return OPS[op];
  // In a sandwich block the projection is a norm's input, and only its weight keeps the usual name.
  if (short.endsWith("_post.in")) return PARTS[weights[0].name.match(/(attn|mlp)_out/)![0]];
  if (short.endsWith("_out") && op === "same") return normedWrite;
  return short.endsWith(".in") ? sum : PARTS[short];
}

export function about(spec: Spec, part: PartDescription): About {
  const [title, sentence, ...formula] = describer(part)(spec, part);
  return { title, sentence, formula };
}
