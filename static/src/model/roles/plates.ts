/** How a step is drawn, by its role. Any other role gets a plain plate, with the step's results. */

import type { ModelDescription, PartDescription } from "../../api/types.ts";
import { counted } from "../../basics/numbers.ts";
import type { Kind } from "../layers.ts";
import { answerWords } from "./answers.ts";
import { scoreDivisor } from "./notation.ts";

interface Plate {
  kind?: Kind;
  /** Where the step's own does not do. `part` is the first that it shows. */
  title?: (part: PartDescription, model: ModelDescription) => string | false;
  /** The roles of the parts that get a panel, where those are not the step's results. */
  shows?: string[];
  /** For its panels, if it has several. */
  letters?: string[];
  /** How many panels would fill its length, where that is more than it has. */
  slots?: number;
  /** What sets this design apart, in a few words. Only the strings count. */
  remarks?: (model: ModelDescription, part: PartDescription) => unknown[];
}

const times = (what: string, scale = 1) =>
  scale !== 1 && `${what} × ${Number(scale.toPrecision(4))}`;

const scaledWrite = ({ spec }: ModelDescription) => [times("scaled", spec.write_scale)];

/** `null` for what no layer stands for. */
export const PLATES: Record<string, Plate | null | undefined> = {
  embedding: { remarks: ({ spec }) => [times("the table’s rows", spec.embedding_scale)] },
  token_type: { kind: "norm" },
  embedding_norm: { kind: "norm", title: () => "Sum and norm" },
  positions: {
    kind: "norm",
    title: ({ op }) => op === "sinusoid" ? "Sinusoids of position" : "Position table",
  },
  distance_bias: {
    kind: "norm",
    title: () => "Position bias",
    remarks: () => ["on self-attention’s scores"],
  },
  angles: null,
  stream: null,
  norm: { kind: "norm" },
  sum_norm: { kind: "norm" },
  output_norm: { kind: "norm" },
  final_norm: { kind: "norm" },
  projections: { kind: "heads", letters: ["Q", "K", "V"] },
  head_norms: {
    kind: "heads",
    letters: ["Q", "K"],
    slots: 3,
    remarks: ({ spec }) => [spec.heads_normed_together && "over all heads at once"],
  },
  rotation: {
    kind: "heads",
    letters: ["Q′", "K′"],
    slots: 3,
    remarks: ({ spec, sizes: { rotary_channel: turned, head_channel: all } }) => [
      turned < all && `${turned} of ${all} channels turn`,
      times("lengths", spec.rotary?.amplitude),
    ],
  },
  weighing: {
    kind: "attention",
    shows: ["pattern"],
    remarks: ({ spec }, { mask, axes, block }) => [
      spec.unturned_blocks?.includes(block!) && "no rotation in this block",
      // No one expects cross-attention to have one.
      !mask && axes.includes("key") && "it looks both ways",
      mask?.window && `window: the last ${counted(mask.window, "token")}`,
      spec.scale_scores === false
        ? "scores are not scaled"
        : (spec.score_width ?? spec.head_width) !== spec.head_width &&
          `scores ÷ ${scoreDivisor(spec, (width) => `√${width}`)}`,
      spec.score_cap && `scores capped at ±${spec.score_cap}`,
    ],
  },
  output_projection: { shows: ["output_projection"], remarks: scaledWrite },
  down_projection: { shows: ["down_projection"], remarks: scaledWrite },
  widening: { shows: ["gate", "up_projection"], letters: ["gate", "up"] },
  units: { kind: "pins", title: ({ op }) => op === "multiply" && "MLP units: gate × up" },
  expert_sum: { remarks: scaledWrite },
  routing: { kind: "router", shows: ["router"] },
  experts: { kind: "shelf", shows: ["expert_units"] },
  unembedding: {
    kind: "norm",
    remarks: ({ spec: { output_scale, logit_cap } }) => [
      times("its input", output_scale),
      logit_cap && `logits capped at ±${logit_cap}`,
    ],
  },
  head_layer: { kind: "norm" },
  classifier: { kind: "norm" },
  probabilities: { kind: "bars", title: (_, model) => `Likeliest ${answerWords(model).entry}s` },
};
